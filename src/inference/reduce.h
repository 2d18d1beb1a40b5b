// Finds what is exact in a graph, and takes it out.
#pragma once

#include "discrete/sum.h"
#include "graph/graph.h"

namespace bsm {

struct ReduceOptions {
  Names held_back{};
  bool first_order = false;
  int64_t budget = kEnumerationBudget;
};

// Plans afresh from the declared graph. The result's density is that graph's, summed and integrated, and it knows why
// each latent that remains does.
GraphPtr reduce(const GraphPtr& graph, const ReduceOptions& options, MemoryLimit memory);

// The values are those of the C ABI.
enum class Fate : int32_t { kRemains, kCollapsed, kSummed };
struct Decision {
  Fate fate;
  std::string words;
};

// What became of a latent of the declared graph, whichever calls reduced it.
Decision decision_on(const Graph& graph, const std::string& latent);
std::string reduction_report(const GraphPtr& graph);
// Whether a flat prior was integrated over, which leaves the density's constant arbitrary.
bool is_improper(const GraphPtr& graph);

}  // namespace bsm
