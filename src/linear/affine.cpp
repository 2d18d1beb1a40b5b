#include "linear/affine.h"

#include <algorithm>

#include "expr/build.h"
#include "expr/gradient.h"

namespace bsm {
namespace {

class Prover {
 public:
  Prover(Pool& pool, bool trust_all) : pool_(pool), trust_all_(trust_all) {}

  std::vector<Affine> run(const Exprs& roots, const Exprs& members) {
    int64_t column = 0;
    for (const Expr member : members) {
      Affine& form = states_[member.id].form = {filled(pool_, member.shape(), 0), {member.size()}};
      if (member.size() > 0)
        form.design.sparse.push_back(
            {iota(member.size()), iota(member.size(), column), filled(pool_, {member.size()}, 1)});
      column += member.size();
    }
    Exprs order;
    for (const Expr node : pool_.at(pool_.reachable(ids_of(roots), [&](Id id) { return !pool_[id].moves; }))) {
      for (const Id input : node->inputs) {
        const auto found = states_.find(input);
        if (found == states_.end()) continue;
        ++found->second.uses;
        if (states_.try_emplace(node.id).second) order.push_back(node);
      }
    }
    for (const Expr root : roots) {
      if (states_.contains(root.id)) ++states_[root.id].uses;
    }
    for (const Expr node : order) prove(node);
    std::vector<Affine> forms;
    for (const Expr root : roots) {
      limit_pieces(forms.emplace_back(take(root)).design);
    }
    return forms;
  }

 private:
  struct State {
    Affine form;
    int32_t uses = 0;
  };

  // The last user gets the form itself, so that a long sum is not copied at each term.
  Affine take(Expr node) {
    const auto found = states_.find(node.id);
    if (found == states_.end()) return {node, {node.size()}};
    return --found->second.uses == 0 ? std::move(found->second.form) : found->second.form;
  }

  Linearity linearity_of(Expr node) const {
    if (node->kind == Kind::kMap) return rules_of(node->function).linearity;
    if (node->kind != Kind::kCall) return {1};
    return trust_all_ && !node->operation->proves_linearity() ? Linearity{~0U} : node->operation->linearity();
  }

  void prove(Expr node) {
    Affine result{{}, {node.size()}};
    const Linearity linearity = linearity_of(node);
    std::vector<Affine> operands;
    Exprs origin;
    std::vector<size_t> active;
    for (const Expr input : node.inputs()) {
      const Affine& operand = operands.emplace_back(take(input));
      origin.push_back(operand.offset);
      result.claimed = result.claimed || operand.claimed;
      if (!result.obstacle) result.obstacle = operand.obstacle;
      if (!operand.design.empty()) active.push_back(operands.size() - 1);
    }
    const bool covered = std::ranges::all_of(active, [&](size_t i) { return linearity.covers(i); });
    if (!result.obstacle && (!covered || (linearity.product && active.size() > 1))) result.obstacle = node;
    if (!result.obstacle) {
      const bool vanishes = linearity.product && !active.empty() && uniform_value(origin[active[0]]) == 0;
      result.offset = vanishes ? filled(pool_, node.shape(), 0) : rebuild(node, origin);
      result.claimed = result.claimed || (!active.empty() && node->operation && !node->operation->proves_linearity());
      const Expr stand_in = with_free_operands(node, origin, operands);
      for (const size_t i : active)
        add_into(result.design, through(stand_in, origin, i, std::move(operands[i].design)));
    }
    State& state = states_[node.id];
    state.form = std::move(result);
    if (state.uses > 1) limit_pieces(state.form.design);
  }

  // An operand may mention the block and yet not depend on it, as one element of a list does.
  Expr with_free_operands(Expr node, const Exprs& origin, const std::vector<Affine>& operands) {
    Ids inputs = node->inputs;
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (operands[i].design.empty()) inputs[i] = origin[i].id;
    }
    if (inputs == node->inputs) return node;
    ExprNode copy = *node.operator->();
    copy.inputs = std::move(inputs);
    return pool_.add(std::move(copy), node.shape());
  }

  // The design of one operand, taken through the node.
  Design through(Expr node, const Exprs& origin, size_t operand, Design design) {
    if (node->kind == Kind::kMap && design.rows == node.size()) {
      const bool selects = node->function == Fn::kWhere || (node->function == Fn::kTimes && operand == 1);
      return scale_rows(std::move(design), map_adjoint(node, operand, pool_.number(1)), selects);
    }
    if (node->kind == Kind::kView && design.rows == node.size()) return design;
    limit_pieces(design);
    const Expr input = node.input(operand);
    const auto summed = [&](Indices targets) {
      return compose({std::move(targets), iota(input.size()), filled(pool_, {input.size()}, 1)}, node.size(), design);
    };
    switch (node->kind) {
      case Kind::kMap:
        return through(node, origin, operand, pick_rows(design, Indices(node.size(), 0)));
      case Kind::kView:
        return pick_rows(design, iota(node.size(), node->offset));
      case Kind::kBroadcast:
        return pick_rows(design, broadcast_indices(input.shape(), node.shape()));
      case Kind::kGather:
        return pick_rows(design, *node->indices);
      case Kind::kReduce:
        return summed(broadcast_indices(node.shape(), input.shape()));
      case Kind::kScatter:
        return summed(*node->indices);
      default:
        return through_call(node, origin, operand, design);
    }
  }

  Design through_call(Expr node, const Exprs& origin, size_t operand, const Design& design) {
    const Operation& operation = *node->operation;
    if (const Expr matrix = operation.dense_jacobian(node, operand)) return compose(matrix, design);
    if (const auto entries = operation.sparse_jacobian(node, operand)) return compose(*entries, node.size(), design);
    const Indices columns = columns_of(design);
    const Expr matrix = operation.apply_to_columns(node, origin, operand, compact_matrix(design, columns));
    return {
        node.size(), {}, {{matrix, columns, filled(pool_, {node.size()}, 1), filled(pool_, {std::ssize(columns)}, 1)}}};
  }

  Pool& pool_;
  bool trust_all_;
  std::unordered_map<Id, State> states_;
};

}  // namespace

std::vector<Affine> affine_forms(const Exprs& roots, const Exprs& members, bool trust_all) {
  return Prover(*members[0].pool, trust_all).run(roots, members);
}

}  // namespace bsm
