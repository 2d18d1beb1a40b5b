// Log space as a transform from graph to graph.
#pragma once

#include <array>

#include "graph/graph.h"
#include "logspace/reading.h"

namespace bsm {

// Smaller than in linear space, since these probes are exponentiated.
inline constexpr std::array kLogDefaultScales{1e-3, 1e-2, 1e-1, 1.0};

struct LogSpaceOptions {
  bool first_order = true;    // also take multiplicative nodes, which is an approximation
  bool add_jacobian = false;  // as a factor, so that the density is of the original data
};

// Each observed node that can be becomes a normal on the log of its data. If none can, the refusal is NotLogLinear.
GraphPtr log_space(const GraphPtr& graph, const LogSpaceOptions& options, MemoryLimit memory);

// What takes the place of multiplicative data: its log, with the mean of log(1 + f w) to first order taken out.
Expr multiplicative_log_data(Expr observed, Expr fractional);

}  // namespace bsm
