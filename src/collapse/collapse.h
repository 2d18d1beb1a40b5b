// Integrates a linear-Gaussian block out of a graph.
#pragma once

#include <optional>

#include "graph/graph.h"

namespace bsm {

// The graph without the block and the densities that mention it, and with their integral as an evidence node.
// `remaining`, if given, must list exactly the latents that are left. A reduced graph is planned afresh from its
// source.
GraphPtr collapse(const GraphPtr& graph, const Names& block, const std::optional<Names>& remaining, MemoryLimit memory);

// The integral over the block of every density that mentions it.
double marginal_log_density(const GraphPtr& graph, const Names& block, const Values& at, MemoryLimit memory);

// `source` with everything taken out that was taken out of `model`.
GraphPtr reduce_like(GraphPtr source, const Graph& model, MemoryLimit memory);

// A GraphError unless `witness` lists exactly the latents of `graph` outside `block`.
void require_witness(const Graph& graph, const Names& block, const Names& witness);

}  // namespace bsm
