#include "graph/spaces.h"

#include <algorithm>
#include <cmath>

#include "expr/build.h"
#include "expr/program.h"
#include "graph/supports.h"

namespace bsm {

std::vector<Variable> latents_in(const Graph& graph, Space space) {
  if (space == Space::kNatural) return graph.latents();
  std::vector<Variable> latents;
  for (const Node& node : graph.nodes) {
    if (!node.is_latent()) continue;
    if (node.family->is_discrete()) {
      refuse(Status::kGraphError, "discrete_latent", node.name, "'{}' is discrete, so it has no unconstrained form{}",
             node.name, node.is_summable() ? "; sum it out first" : "");
    }
    if (node.family->support == Support::kBetweenArguments && node.arguments.empty()) {
      refuse(Status::kGraphError, "discrete_latent", node.name,
             "the bounds of '{}' depend on a latent that was summed out, "
             "so it has no unconstrained form",
             node.name);
    }
    latents.push_back({node.name, unconstrained_shape(node.family->support, node.shape)});
  }
  return latents;
}

Coordinates::Coordinates(const Graph& graph, Space space) {
  if (space == Space::kNatural) {
    inputs_ = graph.latent_inputs();
    return;
  }
  Pool& pool = graph.pool;
  const std::vector<Variable> latents = latents_in(graph, space);
  for (const Node& node : graph.nodes) {
    if (!node.is_latent()) continue;
    const Support support = node.family->support;
    const Expr free = support == Support::kReal ? pool.at(node.value) : pool.input(latents[inputs_.size()].shape);
    const Exprs bounds = support == Support::kBetweenArguments ? apply(pool.at(node.arguments)) : Exprs{};
    const auto [value, log_jacobian] = constrain(support, free, node.shape, bounds);
    if (support != Support::kReal) natural_[node.value] = value;
    inputs_.push_back(free);
    log_jacobians_.push_back(log_jacobian ? sum(log_jacobian) : pool.number(0));
  }
}

Exprs Coordinates::apply(const Exprs& roots) const {
  if (natural_.empty()) return roots;
  return rewrite(roots, [&](Expr node, const Exprs& /*inputs*/) {
    const auto found = natural_.find(node.id);
    return found == natural_.end() ? Expr{} : found->second;
  });
}

std::vector<double> unconstrain_point(const Graph& graph, std::span<const double> natural) {
  Pool& pool = graph.pool;
  const std::vector<Variable> latents = latents_in(graph, Space::kUnconstrained);
  Exprs outputs;
  for (const Node& node : graph.nodes) {
    if (!node.is_latent()) continue;
    const Exprs arguments = pool.at(node.arguments);
    Expr free = unconstrain(node.family->support, pool.at(node.value), arguments);
    for (const Condition& condition : support_conditions(*node.family, pool.at(node.value), arguments, true)) {
      free = where(sum(equal(condition.holds, 0)), kNaN, free);
    }
    outputs.push_back(free);
  }
  Program program(pool, graph.latent_inputs(), outputs);
  program.run(natural.data());
  std::vector<double> free(total_size(latents));
  program.copy_outputs(0, free.data());
  const auto bad = std::ranges::find_if(free, [](double value) { return !std::isfinite(value); });
  if (bad != free.end()) {
    const std::string name = element_at(latents, bad - free.begin()).first;
    refuse(Status::kDomainError, "outside_support", name, "'{}' does not lie strictly inside its support", name);
  }
  return free;
}

std::vector<double> constrain_point(const Graph& graph, std::span<const double> free) {
  require_finite_point(latents_in(graph, Space::kUnconstrained), free);
  const Coordinates coordinates(graph, Space::kUnconstrained);
  Program program(graph.pool, coordinates.inputs(), coordinates.apply(graph.latent_inputs()));
  program.run(free.data());
  std::vector<double> natural(total_size(graph.latents()));
  program.copy_outputs(0, natural.data());
  return natural;
}

void require_finite_point(std::span<const Variable> latents, std::span<const double> point) {
  const auto bad = std::ranges::find_if(point, [](double value) { return !std::isfinite(value); });
  if (bad == point.end()) return;
  const auto [name, element] = element_at(latents, bad - point.begin());
  refuse(Status::kDomainError, "not_finite", name, "{} is {}", element, *bad);
}

}  // namespace bsm
