#include "inference/optimise.h"

#include <algorithm>
#include <cmath>

#include "expr/call_runner.h"
#include "inference/hessian.h"
#include "inference/maximiser.h"
#include "linalg/dense.h"
#include "linear/factorisation.h"

namespace bsm {
namespace {

// The places in unconstrained space that are the logs of positive latents.
Indices log_places(const Graph& graph) {
  const std::vector<Variable> free = latents_in(graph, Space::kUnconstrained);
  std::vector<Variable> positive;
  for (const Node& node : graph.nodes) {
    const bool is_log = node.is_latent() &&
                        (node.family->support == Support::kPositive || node.family->support == Support::kNonNegative);
    if (is_log) positive.push_back({node.name, node.shape});
  }
  return columns_among(positive, free);
}

// Of the natural point with respect to the unconstrained one, transposed.
std::vector<double> transposed_jacobian(const Graph& work, std::vector<double> free) {
  const Coordinates coordinates(work, Space::kUnconstrained);
  Program program(work.pool, coordinates.inputs(), coordinates.apply(work.latent_inputs()));
  const int64_t size = total_size(work.latents());
  std::vector<double> jacobian(free.size() * size);
  std::vector<double> below(size);
  for (int64_t j = 0; j < std::ssize(free); ++j) {
    const double centre = free[j];
    const double step = (centre + std::max(1e-5, 1e-9 * std::abs(centre))) - centre;
    for (const auto& [sign, out] : {std::pair(1, &jacobian[j * size]), std::pair(-1, below.data())}) {
      free[j] = centre + sign * step;
      program.run(free.data());
      program.copy_outputs(0, out);
    }
    free[j] = centre;
    for (int64_t i = 0; i < size; ++i) jacobian[j * size + i] = (jacobian[j * size + i] - below[i]) / (2 * step);
  }
  return jacobian;
}

}  // namespace

Fit::Fit(GraphPtr graph, const Values& start, const FitOptions& options, const Progress& progress, MemoryLimit memory)
    : graph_(std::move(graph)),
      memory_(memory),
      evaluator_(graph_->working_copy(memory),
                 {.space = Space::kUnconstrained, .jacobian = false, .priors = options.priors}) {
  Random random(0);
  const std::vector<double> given = given_start(*graph_, start, memory);
  // Not quite zero, where a mixture's components would be alike for ever.
  Maximiser maximiser(evaluator_, find_start(evaluator_, given, 0.1, random), options.max_evaluations, progress);
  const Indices logs = log_places(*graph_);
  Indices unset = logs;
  std::erase_if(unset, [&](int32_t place) { return !std::isnan(given[place]); });
  maximiser.shift_together(unset);
  converged_ = maximiser.climb(logs);
  free_ = maximiser.point();
  log_density_ = maximiser.value();
  evaluations_ = maximiser.evaluations();
  natural_ = constrain_point(graph_->working_copy(memory), free_);
}

Values Fit::collapsed_moments(bool deviations) const {
  if (graph_->collapsed.latents.empty() || !graph_->summed.latents.empty()) return {};
  const Graph work = graph_->working_copy(memory_);
  CallRunner runner(work.pool.at(work.collapsed.call), work.latent_inputs(), deviations);
  runner.run(natural_.data());
  std::vector<double> moments(total_size(work.collapsed.latents));
  if (deviations) {
    runner.kernel<Factorisation>().variances(moments.data());
    for (double& moment : moments) moment = std::sqrt(moment);
  } else {
    runner.kernel<Factorisation>().mean(moments.data());
  }
  return unravel(work.collapsed.latents, moments.data());
}

Values Fit::estimates() const {
  Values values = unravel(graph_->latents(), natural_.data());
  values.merge(collapsed_moments(false));
  return values;
}

Values Fit::standard_errors() {
  std::vector<double> errors(natural_.size());
  for (size_t i = 0; i < errors.size(); ++i) errors[i] = std::sqrt(covariance()[i * (errors.size() + 1)]);
  Values values = unravel(graph_->latents(), errors.data());
  values.merge(collapsed_moments(true));
  return values;
}

// At a maximum, J (-H)^-1 J' is the inverse of the negated Hessian in natural space, and it also serves where a simplex
// or a correlation leaves that singular.
const std::vector<double>& Fit::covariance() {
  if (covariance_) return *covariance_;
  const int64_t free = std::ssize(free_);
  const int64_t size = std::ssize(natural_);
  memory_.require_doubles(3 * static_cast<double>(element_count({size, size})), "the covariance");
  std::vector<double> lower = hessian(evaluator_, free_, memory_);
  for (double& entry : lower) entry = -entry;
  if (!cholesky(lower.data(), free)) {
    refuse(Status::kDomainError, "not_a_maximum", "",
           "there are no standard errors: the density is flat or rising in some direction at the estimate");
  }
  std::vector<double> whitened = transposed_jacobian(graph_->working_copy(memory_), free_);
  solve_lower({lower.data()}, free, size, whitened.data());
  std::vector<double> product(size * size);
  multiply({whitened.data(), Form::kTransposed}, {whitened.data()}, size, free, size, 0, product.data());
  return covariance_.emplace(std::move(product));
}

}  // namespace bsm
