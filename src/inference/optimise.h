// The maximum of a graph's density in natural space, and its standard errors.
#pragma once

#include <optional>

#include "inference/start.h"

namespace bsm {

struct FitOptions {
  bool priors = true;
  int64_t max_evaluations = 10000;
};

class Fit {
 public:
  Fit(GraphPtr graph, const Values& start, const FitOptions& options, const Progress& progress, MemoryLimit memory);

  double log_density() const { return log_density_; }
  bool converged() const { return converged_; }
  int64_t evaluations() const { return evaluations_; }

  // Of the latents that remain; and, unless some were summed, of the collapsed ones given those.
  Values estimates() const;
  Values standard_errors();
  // Of the latents that remain, in natural space. A domain error unless the point is a strict maximum.
  const std::vector<double>& covariance();

 private:
  Values collapsed_moments(bool deviations) const;

  GraphPtr graph_;
  MemoryLimit memory_;
  Evaluator evaluator_;
  std::vector<double> free_;
  std::vector<double> natural_;
  double log_density_ = 0;
  bool converged_ = true;
  int64_t evaluations_ = 0;
  std::optional<std::vector<double>> covariance_;
};

}  // namespace bsm
