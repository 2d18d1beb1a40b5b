#include "discrete/sites.h"

#include <algorithm>
#include <cmath>

#include "expr/build.h"

namespace bsm {
namespace {

// The expression with each earlier site at its last state, where that bounds it: sums, and products of what is not
// negative. Null for anything else, such as a count that itself has no bound.
Expr upper_bound(Expr a, const Sites& sites) {
  bool bounded = true;
  const Expr bound = rewrite({a}, [&](Expr node, const Exprs& inputs) {
    if (const auto found = sites.first_site.find(node.id); found != sites.first_site.end()) {
      const auto first = sites.states.begin() + found->second;
      return reshape(node.pool->data(std::vector<double>(first, first + node.size())), node.shape()) - 1;
    }
    const bool product = is_map(node, Fn::kMultiply) && bounded &&
                         std::ranges::all_of(inputs, [](Expr input) { return std::ranges::min(value_of(input)) >= 0; });
    const bool rising = is_map(node, Fn::kAdd) || product || (is_map(node, Fn::kSubtract) && !node.input(1)->moves);
    bounded =
        bounded && node->kind != Kind::kInput && node->kind != Kind::kCall && (node->kind != Kind::kMap || rising);
    return Expr{};
  })[0];
  return bounded ? bound : Expr{};
}

}  // namespace

Sites::Sites(const Graph& graph, const Names& left_out) {
  for (const Node& node : graph.nodes) {
    if (!node.is_summable() || node.arguments.empty() || std::ranges::count(left_out, node.name) > 0) continue;
    const Expr bound = upper_bound(node.family->states(graph.pool.at(node.arguments)), *this);
    if (!bound) continue;
    nodes.push_back(&node);
    first_site[node.value] = count();
    const int64_t size = element_count(node.shape);
    checked_count(static_cast<double>(count() + size), "the discrete latents together");
    const Array& counts = value_of(unrepeated(bound).size() == 1 ? unrepeated(bound) : broadcast(bound, node.shape));
    for (int64_t i = 0; i < size; ++i)
      states.push_back(checked_count(std::max(1.0, counts[counts.size() == 1 ? 0 : i]), "a latent's states"));
  }
}

std::vector<Variable> Sites::latents() const {
  std::vector<Variable> variables;
  for (const Node* node : nodes) variables.push_back({node->name, node->shape});
  return variables;
}

StateCount::StateCount(const Indices& states, std::span<const int32_t> sites) {
  for (const int32_t site : sites) {
    if (__builtin_mul_overflow(saturated, states[site], &saturated)) saturated = INT64_MAX;
    log10 += std::log10(states[site]);
  }
}

std::string StateCount::text() const {
  return saturated < INT64_MAX ? fmt::format("{}", saturated) : fmt::format("at least 1e{:.0f}", std::floor(log10));
}

}  // namespace bsm
