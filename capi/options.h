// The context's options, by name.
#pragma once

#include <string_view>

#include "discrete/sum.h"
#include "inference/optimise.h"
#include "inference/sample.h"

namespace bsm::capi {

struct Options {
  Options();

  double get(std::string_view name) const;
  // Refuses a value out of the option's range.
  void set(std::string_view name, double value);

  double max_bytes;
  double budget = kEnumerationBudget;
  double max_evaluations = static_cast<double>(FitOptions().max_evaluations);
  double chains = static_cast<double>(SampleOptions().chains);
  double threads;
  double warmup = static_cast<double>(SampleOptions().warmup);
  double draws = static_cast<double>(SampleOptions().draws);
  double max_depth = SampleOptions().max_depth;
  double target_accept = SampleOptions().target_acceptance;
  double dense_metric = 0;
};

}  // namespace bsm::capi
