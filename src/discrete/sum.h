// Sums a graph's discrete latents out.
#pragma once

#include "graph/graph.h"

namespace bsm {

inline constexpr int64_t kEnumerationBudget = 65536;

// The graph without its latents of finite support and the densities that mention them, and with their sum as an
// evidence node. A table of more than `budget` entries is refused before any density is evaluated.
GraphPtr sum_discrete(const GraphPtr& graph, int64_t budget, MemoryLimit memory, const Names& left_out = {});

// The graph itself, unless it was summed.
GraphPtr before_sum(const GraphPtr& graph);

}  // namespace bsm
