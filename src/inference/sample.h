// Chains of NUTS on a graph, each draw completed to one of the whole model.
#pragma once

#include <optional>

#include "inference/posterior.h"
#include "inference/start.h"

namespace bsm {

struct SampleOptions {
  int64_t chains = 4;
  int64_t threads = 1;
  int64_t warmup = 1000;
  int64_t draws = 1000;
  int max_depth = 10;
  double target_acceptance = 0.8;
  bool dense_metric = false;
  int64_t seed = 0;
  std::optional<Names> names{};  // the nodes to keep beside the latents that remain
};

// Each chain has its own stream of random numbers, so the threads do not change the result. They have all ended when
// this returns, and `progress` is only called from the caller's.
Posterior sample(const GraphPtr& graph, const Values& start, const SampleOptions& options, const Progress& progress,
                 MemoryLimit memory);

}  // namespace bsm
