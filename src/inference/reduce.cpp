#include "inference/reduce.h"

#include <algorithm>

#include "collapse/collapse.h"
#include "discrete/structure.h"
#include "linear/probe.h"
#include "logspace/log_space.h"

namespace bsm {
namespace {

// A collapse may make the sum this much dearer.
constexpr double kMostSumGrowth = 2;
// Latents that the first block left out, and that get a try at the front.
constexpr size_t kMostRestarts = 6;

bool is_answer(const Error& error) {
  return error.status == Status::kStructureError || error.status == Status::kOverBudget;
}

GraphPtr in_log_space(const GraphPtr& graph, bool first_order, MemoryLimit memory) {
  try {
    return log_space(graph, {.first_order = first_order, .add_jacobian = true}, memory);
  } catch (const Error& error) {
    if (error.reason != "no_node_qualifies") throw;
    return graph;
  }
}

class Planner {
 public:
  Planner(GraphPtr source, const ReduceOptions& options, MemoryLimit memory)
      : source_(std::move(source)), options_(options), memory_(memory) {
    if (!options.held_back.empty()) find_latents(*source_, options.held_back);
    for (const std::string& name : options.held_back) why_[name] = "held back by the caller";
  }

  GraphPtr run() {
    plan_sum();
    std::vector<const Node*> candidates;
    for (const Node& node : source_->nodes) {
      if (!node.is_latent() || why_.contains(node.name) || std::ranges::count(summed_, node.name) > 0) continue;
      if (!node.gaussian.empty() || node.family->is("flat")) {
        candidates.push_back(&node);
      } else {
        why_[node.name] = fmt::format(fmt::runtime(node.family->is_discrete() ? "its {} prior has no last state"
                                                                              : "its prior is {}, not Gaussian"),
                                      node.family->name);
      }
    }
    std::ranges::stable_sort(candidates, std::greater(), [](const Node* node) { return element_count(node->shape); });
    GraphPtr reduced = collapse_best(std::move(candidates));
    if (!summed_.empty()) reduced = sum_discrete(reduced, options_.budget, memory_, unsummed_);
    return annotated(reduced, why_);
  }

 private:
  struct Choice {
    Names block;
    int64_t size = 0;
    std::map<std::string, std::string> refusals;
  };

  static GraphPtr annotated(const GraphPtr& graph, const std::map<std::string, std::string>& why) {
    Graph copy = *graph;
    copy.why_kept = why;
    return share_transformed(std::move(copy), *graph,
                             [why](const GraphPtr& other, MemoryLimit) { return annotated(other, why); });
  }

  void plan_sum() {
    unsummed_ = options_.held_back;
    while (std::ranges::any_of(source_->nodes, &Node::is_summable)) {
      const Graph work = source_->working_copy(memory_);
      const DiscreteStructure structure(work, unsummed_);
      try {
        structure.require_within(options_.budget);
        summed_ = names_of(structure.sites().latents());
        sum_work_ = structure.work();
        return;
      } catch (const Error& error) {
        why_[unsummed_.emplace_back(error.node)] = error.message;
      }
    }
  }

  // Why the block cannot or should not be collapsed; empty if it can.
  std::string objection(const Names& names) const {
    try {
      const Graph work = source_->working_copy(memory_);
      const BlockAnalysis block(work, names);
      if (block.claimed()) probe_affinity(block, {});
      if (summed_.empty()) return {};
      const std::vector<bool> discrete = dependents_of(work, find_latents(work, summed_));
      if (std::ranges::none_of(block.densities, [&](const Node* node) { return mentions(*node, discrete); })) return {};
      const Graph collapsed = collapse(source_, names, {}, memory_)->working_copy(memory_);
      const DiscreteStructure structure(collapsed, unsummed_);
      if (structure.largest_table().saturated <= options_.budget && structure.work() <= kMostSumGrowth * sum_work_)
        return {};
      return fmt::format("integrating it out would couple the discrete latents, in a table of {} states",
                         structure.largest_table().text());
    } catch (const Error& error) {
      if (!is_answer(error)) throw;
      return error.message;
    }
  }

  // As if each candidate were tried in turn; halving finds the few that fail without trying the rest one by one.
  void add_greedily(std::span<const Node* const> candidates, Choice& choice) const {
    if (candidates.empty()) return;
    Names trial = choice.block;
    for (const Node* node : candidates) trial.push_back(node->name);
    const std::string why = objection(trial);
    if (why.empty()) {
      choice.block = std::move(trial);
      for (const Node* node : candidates) choice.size += element_count(node->shape);
    } else if (candidates.size() == 1) {
      choice.refusals[candidates[0]->name] = why;
    } else {
      add_greedily(candidates.first(candidates.size() / 2), choice);
      add_greedily(candidates.subspan(candidates.size() / 2), choice);
    }
  }

  Choice largest_block(const std::vector<const Node*>& candidates) const {
    Choice best;
    add_greedily(candidates, best);
    std::vector<const Node*> left_out;
    std::ranges::copy_if(candidates, std::back_inserter(left_out),
                         [&](const Node* node) { return best.refusals.contains(node->name); });
    // Several small latents may together outweigh the large one that shut them out.
    for (size_t i = 0; left_out.size() > 1 && !best.block.empty() && i < std::min(left_out.size(), kMostRestarts);
         ++i) {
      if (!objection({left_out[i]->name}).empty()) continue;
      std::vector<const Node*> order = candidates;
      std::stable_partition(order.begin(), order.end(), [&](const Node* node) { return node == left_out[i]; });
      Choice other;
      add_greedily(order, other);
      if (other.size > best.size) best = std::move(other);
    }
    return best;
  }

  GraphPtr collapse_best(std::vector<const Node*> candidates) {
    while (true) {
      Choice choice = largest_block(candidates);
      try {
        GraphPtr collapsed = choice.block.empty() ? source_ : collapse(source_, choice.block, {}, memory_);
        why_.merge(choice.refusals);
        return collapsed;
      } catch (const Error& error) {
        if (error.status != Status::kOverBudget) throw;
        why_[choice.block[0]] = error.message;
        std::erase_if(candidates, [&](const Node* node) { return node->name == choice.block[0]; });
      }
    }
  }

  GraphPtr source_;
  const ReduceOptions& options_;
  MemoryLimit memory_;
  Names summed_;
  Names unsummed_;
  double sum_work_ = 0;
  std::map<std::string, std::string> why_;
};

}  // namespace

GraphPtr reduce(const GraphPtr& graph, const ReduceOptions& options, MemoryLimit memory) {
  return Planner(in_log_space(declared_graph(graph), options.first_order, memory), options, memory).run();
}

Decision decision_on(const Graph& graph, const std::string& latent) {
  if (std::ranges::count(graph.collapsed.latents, latent, &Variable::name) > 0)
    return {Fate::kCollapsed, "integrated out exactly"};
  if (std::ranges::count(graph.summed.latents, latent, &Variable::name) > 0)
    return {Fate::kSummed, "summed out exactly"};
  const auto found = graph.why_kept.find(find_latents(graph, {latent})[0]->name);
  return {Fate::kRemains, found == graph.why_kept.end() ? "remains" : "remains: " + found->second};
}

std::string reduction_report(const GraphPtr& graph) {
  std::string report;
  for (const Node& node : declared_graph(graph)->nodes) {
    if (node.is_latent()) report += fmt::format("{}: {}\n", node.name, decision_on(*graph, node.name).words);
    if (node.log_reading && node.log_reading->reason.empty())
      report += fmt::format("{}: {}, taken to log space\n", node.name, node.log_reading->kind);
  }
  if (graph->first_order) report += fmt::format("Note: {}.\n", kFirstOrderNotice);
  if (is_improper(graph)) report += "Note: a flat prior was integrated over, so the density is improper.\n";
  return report;
}

bool is_improper(const GraphPtr& graph) {
  const GraphPtr declared = declared_graph(graph);
  const Names names = names_of(graph->collapsed.latents);
  return !names.empty() &&
         std::ranges::any_of(find_latents(*declared, names), [](const Node* node) { return node->family->is("flat"); });
}

}  // namespace bsm
