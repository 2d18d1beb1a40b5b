// The context's options, by name.
#pragma once

#include <string_view>

namespace bsm::capi {

struct Options {
  Options();

  double get(std::string_view name) const;
  // Refuses a value out of the option's range.
  void set(std::string_view name, double value);

  double max_bytes;
  double budget = 65536;
  double max_evaluations = 10000;
  double chains = 4;
  double threads;
  double warmup = 1000;
  double draws = 1000;
  double max_depth = 10;
  double target_accept = 0.8;
  double dense_metric = 0;
};

}  // namespace bsm::capi
