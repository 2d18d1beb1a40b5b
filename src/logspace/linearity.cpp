#include "logspace/linearity.h"

#include "logspace/log_space.h"

namespace bsm {
namespace {

std::vector<double> probe(const BlockAnalysis& block, const LinearityRequest& request) {
  ProbeOptions options{.rtol = request.rtol, .seed = request.seed};
  if (request.in_log_space) options.scales.assign(kLogDefaultScales.begin(), kLogDefaultScales.end());
  if (!request.scales.empty()) options.scales = request.scales;
  for (const Values* point : request.points)
    options.points.push_back(point_outside(block.graph, request.block, *point));
  if (request.at != nullptr) {
    std::vector<double> given = point_outside(block.graph, request.block, *request.at);
    if (request.points.empty()) options.points.push_back(std::move(given));
  }
  options.draws = request.points.empty() ? 3 - std::ssize(options.points) : 0;
  return probe_affinity(block, options);
}

// In log space a departure is an answer, which a caller that tries many blocks can tell from a broken graph.
template <class Work>
auto in_space(const LinearityRequest& request, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    if (!request.in_log_space || error.status != Status::kStructureError) throw;
    throw Error(Status::kNotLogLinear, error.reason == "not_affine" ? "log_not_affine" : error.reason, error.node,
                "in log space, " + error.message);
  }
}

}  // namespace

std::vector<double> check_linearity(const Graph& graph, const LinearityRequest& request, MemoryLimit memory) {
  const Graph work = graph.working_copy(memory);
  return in_space(request, [&] {
    return probe(BlockAnalysis(work, request.block, {.free_noise = false, .trust_user_functions = true}), request);
  });
}

LinearBlock linear_operator(const Graph& graph, const LinearityRequest& request, MemoryLimit memory) {
  const std::vector<bool> dependent = dependents_of(graph, find_latents(graph, request.block));
  for (const Node& node : graph.nodes) {
    if (!request.in_log_space || !node.log_reading || node.log_reading->reason.empty() || !mentions(node, dependent))
      continue;
    refuse(Status::kNotLogLinear, node.log_reading->reason, node.name,
           "the block reaches '{}', which stays out of log space: {}", node.name, node.log_reading->why);
  }
  return in_space(request, [&] {
    LinearBlock block(graph.working_copy(memory), request.block, request.at != nullptr ? *request.at : Values());
    probe(block.analysis(), request);
    return block;
  });
}

}  // namespace bsm
