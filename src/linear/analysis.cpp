#include "linear/analysis.h"

#include <algorithm>

#include "expr/build.h"
#include "expr/spelling.h"
#include "linear/compress.h"

namespace bsm {
namespace {

[[noreturn]] void refuse_family(const Node& node, bool member) {
  if (node.kind == NodeKind::kEvidence) {
    refuse(Status::kStructureError, "not_gaussian", node.name,
           "'{}' depends on the block; use the graph from before it was reduced", node.name);
  }
  if (node.family == nullptr) {
    refuse(Status::kStructureError, "not_gaussian", node.name,
           "the factor '{}' depends on the block but is not a Gaussian density; write it as 'constrain {}: ... ~ "
           "normal(...)'",
           node.name, node.name);
  }
  refuse(Status::kStructureError, "not_gaussian", node.name, "'{}' {} but is {}, not Gaussian", node.name,
         member ? "is in the block" : "depends on the block", node.family->name);
}

[[noreturn]] void refuse_obstacle(const Node& node, Expr obstacle) {
  const bool undeclared = obstacle->operation && !obstacle->operation->proves_linearity();
  refuse(Status::kStructureError, "not_affine", node.name, "'{}' is not affine in the block, because of {}{}",
         node.name, spelled_briefly(obstacle), undeclared ? ", which was not declared linear in that argument" : "");
}

bool is_free(const Affine& form) { return !form.obstacle && form.design.empty(); }

}  // namespace

BlockAnalysis::BlockAnalysis(const Graph& whole, const Names& names, Demands demands)
    : graph(whole),
      members(find_latents(whole, names)),
      dependent(dependents_of(whole, members)),
      trusts_user_functions(demands.trust_user_functions) {
  for (const Node* member : members) member_inputs_.insert(member->value);
  Ids roots;
  for (const Node& node : graph.nodes) {
    if (node.kind == NodeKind::kDeterministic || !mentions(node, dependent)) continue;
    const bool flat_member = is_member(node) && node.family->is("flat");
    const bool empty_member = is_member(node) && node.terms.empty() && !node.family->is_discrete();
    if (node.gaussian.empty() && !flat_member && !empty_member) refuse_family(node, is_member(node));
    densities.push_back(&node);
    for (const GaussianForm& form : node.gaussian)
      roots.insert(roots.end(), {form.spread, form.residual, form.weight, form.normaliser});
    for (const Check& check : node.checks) roots.push_back(check.holds);
  }
  if (demands.free_noise) {
    take_rows(roots);
  } else {
    prove_locations();
  }
}

// `roots` holds, for each density, four expressions for each of its forms and then its checks.
void BlockAnalysis::take_rows(const Ids& roots) {
  Pool& pool = graph.pool;
  std::vector<Affine> forms = affine_forms(pool.at(roots), member_inputs(), trusts_user_functions);
  auto next = forms.begin();
  for (const Node* node : densities) {
    for (const GaussianForm& form : node->gaussian) {
      if (!is_free(next[0]) && pool[form.residual].size > 0) {
        refuse(Status::kStructureError, "noise_depends_on_block", node->name,
               "the noise of '{}', {}, depends on the block", node->name,
               spelled_briefly(unrepeated(pool.at(form.spread))));
      }
      Affine& residual = next[1];
      if (residual.obstacle) refuse_obstacle(*node, residual.obstacle);
      if (residual.offset.size() > 0) {
        const Expr weight = flatten(broadcast(next[2].offset, residual.offset.shape()));
        rows.push_back({node,
                        &form,
                        {std::move(residual.design), flatten(residual.offset), weight},
                        next[3].offset,
                        residual.claimed});
      }
      next += 4;
    }
    for (const Check& check : node->checks) checks.push_back({(next++)->offset.id, check.node, check.rule});
  }
}

void BlockAnalysis::prove_locations() {
  Pool& pool = graph.pool;
  for (const Node* node : densities) {
    for (const GaussianForm& form : node->gaussian) {
      const std::vector<Affine> sides =
          affine_forms(pool.at(Ids{form.location, form.subject}), member_inputs(), trusts_user_functions);
      for (const Affine& side : sides) {
        if (side.obstacle) refuse_obstacle(*node, side.obstacle);
      }
      rows.push_back({node, &form, {}, {}, sides[0].claimed || sides[1].claimed});
    }
  }
}

Exprs BlockAnalysis::member_inputs() const {
  Exprs inputs;
  for (const Node* member : members) inputs.push_back(graph.pool.at(member->value));
  return inputs;
}

bool BlockAnalysis::claimed() const { return std::ranges::count(rows, true, &Rows::claimed) > 0; }

IntegralOptions BlockAnalysis::options() const {
  IntegralOptions result;
  for (const Node* member : members) result.latents.push_back({member->name, member->shape});
  result.columns = static_cast<int32_t>(total_size(result.latents));
  for (const Node* member : members)
    result.improper.insert(result.improper.end(), element_count(member->shape), member->family->is("flat"));
  return result;
}

std::vector<RowGroup> BlockAnalysis::groups(const std::function<bool(const Node&)>& wanted) const {
  std::vector<RowGroup> result;
  for (const Rows& each : rows) {
    if (wanted(*each.node)) std::ranges::move(compressed(each.group), std::back_inserter(result));
  }
  return result;
}

Names observed_descendants(const Graph& graph, const Names& names) {
  const std::vector<bool> dependent = dependents_of(graph, find_latents(graph, names));
  Names observed;
  for (const Node& node : graph.nodes) {
    const bool reads = std::ranges::any_of(node.arguments, [&](Id argument) { return dependent[argument]; });
    if (node.kind == NodeKind::kObserved && reads) observed.push_back(node.name);
  }
  return observed;
}

}  // namespace bsm
