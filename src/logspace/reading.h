// Decides whether an observed node is Gaussian in log space.
#pragma once

#include "graph/graph.h"

namespace bsm {

inline constexpr double kFirstOrderMaxFractional = 0.06;

struct NodeInLogSpace {
  LogReading reading;
  Expr location{};  // of the log data; null for a skipped node
  Expr scale{};
};

// Adds to the graph's pool.
NodeInLogSpace read_in_log_space(const Graph& graph, const Node& node);

}  // namespace bsm
