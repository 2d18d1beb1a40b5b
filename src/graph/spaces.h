// A graph's latents as functions of a point in natural or unconstrained space.
#pragma once

#include <unordered_map>

#include "graph/graph.h"

namespace bsm {

// The values are those of the C ABI.
enum class Space : int32_t { kNatural, kUnconstrained };

// The latents with the shapes that they have in this space. A discrete latent has no unconstrained form.
std::vector<Variable> latents_in(const Graph& graph, Space space);

// Adds to the graph's pool.
class Coordinates {
 public:
  Coordinates(const Graph& graph, Space space);

  const Exprs& inputs() const { return inputs_; }
  const Exprs& log_jacobians() const { return log_jacobians_; }  // a scalar for each latent
  // Expressions of the graph, as functions of inputs().
  Exprs apply(const Exprs& roots) const;

 private:
  Exprs inputs_;
  Exprs log_jacobians_;
  std::unordered_map<Id, Expr> natural_;
};

// Adds to the graph's pool. A point on or outside the edge of a support is a domain error.
std::vector<double> unconstrain_point(const Graph& graph, std::span<const double> natural);
std::vector<double> constrain_point(const Graph& graph, std::span<const double> free);

void require_finite_point(std::span<const Variable> latents, std::span<const double> point);

}  // namespace bsm
