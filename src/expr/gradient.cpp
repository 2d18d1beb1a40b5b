#include "expr/gradient.h"

#include <algorithm>
#include <unordered_set>

#include "expr/build.h"
#include "expr/operation.h"
#include "expr/operations.h"

namespace bsm {
namespace {

// What the users of a node have sent back to it.
struct Contributions {
  Exprs whole;
  // Pieces are scattered together, so that n users of one element each cost n, not n times the node's size.
  Exprs pieces;
  Indices places;

  Expr total(Expr node) {
    if (!pieces.empty()) whole.push_back(scatter(concat(pieces), std::move(places), node.shape()));
    return add_all(whole);
  }
};

class Differentiation {
 public:
  Differentiation(const Exprs& outputs, const Exprs& inputs) : pool_(*outputs[0].pool) {
    for (const Expr input : inputs) active_.insert(input.id);
    const auto stop = [&](Id id) { return !pool_[id].moves || active_.contains(id); };
    for (const Expr node : pool_.at(pool_.reachable(ids_of(outputs), stop))) {
      if (stop(node.id) || wanted_operands(node).empty()) continue;
      active_.insert(node.id);
      order_.push_back(node);
    }
  }

  void send(Expr node, Expr adjoint) {
    if (adjoint && active_.contains(node.id)) received_[node.id].whole.push_back(adjoint);
  }

  Expr take(Expr node) {
    auto entry = received_.extract(node.id);
    return entry.empty() ? Expr{} : entry.mapped().total(node);
  }

  void run() {
    for (auto node = order_.rbegin(); node != order_.rend(); ++node) {
      if (const Expr seed = take(*node)) pull_back(*node, seed);
    }
  }

 private:
  Indices wanted_operands(Expr node) const {
    Indices wanted;
    if (node->kind == Kind::kMap && rules_of(node->function).adjoint == nullptr) return wanted;
    for (int32_t i = 0; i < std::ssize(node->inputs); ++i) {
      if (active_.contains(node->inputs[i]) && (!node->operation || node->operation->differentiable(i)))
        wanted.push_back(i);
    }
    return wanted;
  }

  void send_piece(Expr node, Expr adjoint, const Indices& places) {
    Contributions& received = received_[node.id];
    received.pieces.push_back(flatten(adjoint));
    received.places.insert(received.places.end(), places.begin(), places.end());
  }

  void pull_back(Expr node, Expr seed) {
    const Expr first = node.input(0);
    switch (node->kind) {
      case Kind::kView:
        if (node.size() == first.size()) return send(first, reshape(seed, first.shape()));
        return send_piece(first, seed, iota(node.size(), node->offset));
      case Kind::kMap:
        for (const int32_t i : wanted_operands(node)) {
          const Expr adjoint = map_adjoint(node, i, seed);
          if (adjoint) send(node.input(i), reduce_to(adjoint, node.input(i).shape()));
        }
        return;
      case Kind::kBroadcast:
        return send(first, reduce_to(seed, first.shape()));
      case Kind::kReduce:
        return send(first, broadcast(seed, first.shape()));
      case Kind::kGather:
        if (node.size() < first.size()) return send_piece(first, seed, *node->indices);
        return send(first, scatter(seed, *node->indices, first.shape()));
      case Kind::kScatter:
        return send(first, gather(seed, *node->indices, first.shape()));
      default:
        return pull_back_call(node, seed);
    }
  }

  void pull_back_call(Expr node, Expr seed) {
    const auto wanted = std::make_shared<const Indices>(wanted_operands(node));
    int64_t size = 0;
    for (const int32_t i : *wanted) size += node.input(i).size();
    const Expr adjoints = pool_.add({.kind = Kind::kPullback, .inputs = {node.id, seed.id}, .indices = wanted}, {size});
    int64_t offset = 0;
    for (const int32_t i : *wanted) {
      send(node.input(i), view(adjoints, offset, node.input(i).shape()));
      offset += node.input(i).size();
    }
  }

  Pool& pool_;
  std::unordered_set<Id> active_;
  Exprs order_;
  std::unordered_map<Id, Contributions> received_;
};

}  // namespace

Expr map_adjoint(Expr node, size_t operand, Expr seed) {
  const Expr adjoint = rules_of(node->function)
                           .adjoint({node.input(0), node.input(node->inputs.size() > 1 ? 1 : 0), node, seed, operand});
  return adjoint ? broadcast(adjoint, node.shape()) : adjoint;
}

Exprs gradient(const Exprs& outputs, const Exprs& seeds, const Exprs& inputs) {
  Differentiation differentiation(outputs, inputs);
  for (size_t i = 0; i < outputs.size(); ++i) differentiation.send(outputs[i], seeds[i]);
  differentiation.run();
  Exprs adjoints;
  for (const Expr input : inputs) {
    const Expr adjoint = differentiation.take(input);
    adjoints.push_back(adjoint ? adjoint : filled(*input.pool, input.shape(), 0));
  }
  return adjoints;
}

}  // namespace bsm
