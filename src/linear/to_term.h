// Between graphs and square-root terms.
#pragma once

#include <memory>

#include "expr/call_runner.h"
#include "linear/analysis.h"
#include "sqrtinfo/term.h"

namespace bsm {

// The sum of the terms' elements at a point over all latents. A check that fails there is a domain error.
double sum_at_point(const Graph& graph, Ids terms, std::vector<Check> checks, const std::vector<double>& point);

// The integral, factorised at a point. An unconstrained direction is a StructureError.
std::unique_ptr<CallRunner> solved_at(const Graph& graph, const Integral& integral, const std::vector<double>& point,
                                      bool with_moments);

// The `wanted` densities of the block and the other `terms`, as a term over the members that are `kept`.
Term block_term(const BlockAnalysis& block, const Names& kept, const std::function<bool(const Node&)>& wanted,
                Ids terms, const std::vector<double>& point);

// The graph's density as a term over `globals`. The latents in `at` are held there; all others are integrated out. The
// priors of the globals and of the held latents are left out, so that they count once in a campaign. Takes a working
// copy.
Term epoch_term(const Graph& graph, const Names& globals, const Values& at);

// A graph that nothing has been taken out of, with the term as one more density.
GraphPtr with_term(const GraphPtr& graph, const std::string& name, const Term& term, MemoryLimit memory);

}  // namespace bsm
