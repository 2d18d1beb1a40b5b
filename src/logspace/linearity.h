// The affinity check and the export of a block, in linear space or in log space.
#pragma once

#include "linear/linear_block.h"
#include "linear/probe.h"

namespace bsm {

struct LinearityRequest {
  Names block;
  const Values* at = nullptr;
  std::vector<const Values*> points{};  // in place of `at` and two draws
  std::vector<double> scales{};         // empty for the default
  double rtol = kDefaultRelativeTolerance;
  int64_t seed = 0;
  bool in_log_space = false;  // the graph has been taken there, and a departure is NotLogLinear
};

// The departure at each point and scale.
std::vector<double> check_linearity(const Graph& graph, const LinearityRequest& request, MemoryLimit memory);
LinearBlock linear_operator(const Graph& graph, const LinearityRequest& request, MemoryLimit memory);

}  // namespace bsm
