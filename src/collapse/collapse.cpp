#include "collapse/collapse.h"

#include <algorithm>
#include <set>

#include "discrete/sum.h"
#include "graph/evaluator.h"
#include "linear/analysis.h"
#include "linear/divergence.h"
#include "linear/probe.h"

namespace bsm {
namespace {

bool reads_a_discrete_latent(const BlockAnalysis& block) {
  std::vector<const Node*> discrete;
  for (const Node& node : block.graph.nodes) {
    if (node.is_summable()) discrete.push_back(&node);
  }
  if (discrete.empty()) return false;
  const std::vector<bool> dependent = dependents_of(block.graph, discrete);
  return std::ranges::any_of(block.densities, [&](const Node* node) { return mentions(*node, dependent); });
}

// `source` has had nothing taken out.
Graph collapse_source(const GraphPtr& source, const Names& names, MemoryLimit memory) {
  Graph graph = source->working_copy(memory);
  const BlockAnalysis block(graph, names);
  if (block.claimed()) probe_affinity(block, {});
  IntegralOptions options = block.options();
  options.by_part = reads_a_discrete_latent(block);
  const Integral integral = integrate(graph.pool, block.groups([](const Node&) { return true; }), options);
  refuse_if_always_divergent(integral.call);

  Node evidence = evidence_node("collapsed", options.latents);
  evidence.terms = ids_of(integral.terms);
  evidence.checks = block.checks;
  for (const BlockAnalysis::Rows& rows : block.rows) evidence.terms.push_back(rows.normaliser.id);
  graph.collapsed = {options.latents, integral.call.id};
  graph.plan_summary = evidence.name + " has " + plan_summary(*plan_of(integral.call));
  graph.source = source;
  graph.nodes = nodes_after_elimination(graph.nodes, block.dependent, std::move(evidence));
  return graph;
}

// The members of `collapsed` that share a density with the block, directly or through one another.
Names connected_to(const Graph& source, const Names& block, const Names& collapsed) {
  Names connected = block;
  std::set<std::string> waiting(collapsed.begin(), collapsed.end());
  for (size_t known = 0; !waiting.empty() && std::exchange(known, connected.size()) < connected.size();) {
    const std::vector<bool> dependent = dependents_of(source, find_latents(source, connected));
    Ids terms;
    for (const Node& node : source.nodes) {
      if (mentions(node, dependent)) terms.insert(terms.end(), node.terms.begin(), node.terms.end());
    }
    for (const Node* latent : latents_read_by(source, terms)) {
      if (waiting.erase(latent->name) > 0) connected.push_back(latent->name);
    }
  }
  return connected;
}

}  // namespace

void require_witness(const Graph& graph, const Names& block, const Names& witness) {
  std::set<std::string_view> listed(block.begin(), block.end());
  for (const Node* node : witness.empty() ? std::vector<const Node*>{} : find_latents(graph, witness)) {
    if (!listed.insert(node->name).second) {
      refuse(Status::kGraphError, "witness", node->name,
             "'{}' is listed both in the block and among the latents that remain", node->name);
    }
  }
  for (const Node& node : graph.nodes) {
    if (node.is_latent() && !listed.contains(node.name)) {
      refuse(Status::kGraphError, "witness", node.name, "'{}' remains, but is missing from the list of latents that do",
             node.name);
    }
  }
}

GraphPtr collapse(const GraphPtr& graph, const Names& block, const std::optional<Names>& remaining,
                  MemoryLimit memory) {
  find_latents(*graph, block);
  if (remaining) require_witness(*graph, block, *remaining);
  Names names = names_of(graph->collapsed.latents);
  names.insert(names.end(), block.begin(), block.end());
  const GraphPtr source = declared_graph(graph);
  const GraphPtr collapsed = share_transformed(
      collapse_source(source, names, memory), *source,
      [names](const GraphPtr& other, MemoryLimit limit) { return collapse(other, names, {}, limit); });
  return graph->sum_budget ? sum_discrete(collapsed, *graph->sum_budget, memory, graph->unsummed) : collapsed;
}

GraphPtr reduce_like(GraphPtr source, const Graph& model, MemoryLimit memory) {
  if (!model.collapsed.latents.empty()) source = collapse(source, names_of(model.collapsed.latents), {}, memory);
  return model.sum_budget ? sum_discrete(source, *model.sum_budget, memory, model.unsummed) : source;
}

double marginal_log_density(const GraphPtr& graph, const Names& block, const Values& at, MemoryLimit memory) {
  const std::vector<bool> dependent = dependents_of(*graph, find_latents(*graph, block));
  if (!graph->summed.latents.empty() && mentions(graph->nodes.back(), dependent)) {
    const std::string& name = graph->nodes.back().name;
    refuse(Status::kStructureError, "not_gaussian", name,
           "'{}' depends on the block, and a sum is not Gaussian; collapse the graph instead", name);
  }
  const GraphPtr source = declared_graph(graph);
  const Names collapsed = names_of(graph->collapsed.latents);
  Graph reduced = collapse_source(
      source, collapsed.empty() ? block : connected_to(source->working_copy(memory), block, collapsed), memory);
  // The evidence does not read what else was taken out, and the caller has no value for that.
  std::erase_if(reduced.nodes, [&](const Node& node) {
    return std::ranges::count(collapsed, node.name) +
               std::ranges::count(graph->summed.latents, node.name, &Variable::name) >
           0;
  });
  const std::string name = reduced.nodes.back().name;
  return node_log_density(std::move(reduced), name, at);
}

}  // namespace bsm
