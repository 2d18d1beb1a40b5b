#include "discrete/sum.h"

#include "discrete/structure.h"

namespace bsm {

GraphPtr before_sum(const GraphPtr& graph) { return graph->sum_budget ? graph->source : graph; }

GraphPtr sum_discrete(const GraphPtr& graph, int64_t budget, MemoryLimit memory, const Names& left_out) {
  if (graph->sum_budget == budget && graph->unsummed == left_out) return graph;
  const GraphPtr source = before_sum(graph);
  Graph result = source->working_copy(memory);
  DiscreteStructure structure(result, left_out);
  structure.require_within(budget);
  result.source = source;
  result.sum_budget = budget;
  result.unsummed = left_out;
  if (!structure.sites().nodes.empty()) {
    result.summed.latents = structure.sites().latents();
    Node evidence = evidence_node("summed", result.summed.latents);
    result.plan_summary +=
        fmt::format("{}{} has {} sites, and a largest table of {}", result.plan_summary.empty() ? "" : "; ",
                    evidence.name, structure.sites().count(), structure.largest_table().text());
    result.summed.call = structure.build(evidence).id;
    result.nodes = nodes_after_elimination(result.nodes, structure.dependent(), std::move(evidence));
  }
  return share_transformed(std::move(result), *source, [budget, left_out](const GraphPtr& other, MemoryLimit limit) {
    return sum_discrete(other, budget, limit, left_out);
  });
}

}  // namespace bsm
