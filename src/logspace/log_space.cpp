#include "logspace/log_space.h"

#include <algorithm>

#include "collapse/collapse.h"
#include "expr/build.h"
#include "expr/spelling.h"
#include "graph/density.h"

namespace bsm {
namespace {

void require_positive_data(Pool& pool, const Node& node) {
  const Array& data = pool.value(node.value);
  const Array* mask = node.mask >= 0 ? &pool.value(node.mask) : nullptr;
  for (int64_t i = 0; i < data.size(); ++i) {
    if (data[i] > 0 || (mask != nullptr && (*mask)[i] == 0)) continue;
    refuse(Status::kNotLogLinear, "data_not_positive", node.name,
           "{} is {}, which has no logarithm; mask it with 'where {} > 0'", element_text(node.name, node.shape, i),
           data[i], node.name);
  }
}

// Returns the node's log Jacobian.
double take_to_log_space(Graph& graph, Node& node, const NodeInLogSpace& read) {
  Pool& pool = graph.pool;
  require_positive_data(pool, node);
  const Expr data = pool.at(node.value);
  const Expr mask = pool.at(node.mask);
  const double log_jacobian = -value_of(sum(mask ? where(mask, log(data), 0) : log(data)))[0];
  node.value =
      broadcast(read.reading.fractional >= 0 ? multiplicative_log_data(data, read.scale) : log(data), node.shape).id;
  set_density(pool, node, find_family("normal"), {read.location, read.scale}, mask);
  settle_constant_checks(pool, node);
  // As a constraint, since `observe` would name data that the user does not have.
  node.text.clear();
  node.text_as = graph.unused_name("log_" + node.name);
  return log_jacobian;
}

}  // namespace

Expr multiplicative_log_data(Expr observed, Expr fractional) { return log(observed) + square(fractional) / 2; }

GraphPtr log_space(const GraphPtr& graph, const LogSpaceOptions& options, MemoryLimit memory) {
  const GraphPtr source = declared_graph(graph);
  Graph result = source->working_copy(memory);
  Names refusals;
  std::string first_skipped;
  bool any = false;
  double log_jacobian = 0;
  for (Node& node : result.nodes) {
    if (node.kind != NodeKind::kObserved || (!options.first_order && !node.family->is("lognormal"))) continue;
    const NodeInLogSpace read = read_in_log_space(result, node);
    if (read.location || !node.log_reading) node.log_reading = read.reading;
    if (!read.location) {
      if (refusals.empty()) first_skipped = node.name;
      refusals.push_back(fmt::format("'{}' ({}): {}", node.name, read.reading.reason, read.reading.why));
      continue;
    }
    log_jacobian += take_to_log_space(result, node, read);
    result.first_order = result.first_order || read.reading.fractional >= 0;
    any = true;
  }
  if (!any) {
    refuse(Status::kNotLogLinear, "no_node_qualifies", first_skipped, "no observed node can be taken to log space{}{}",
           refusals.empty() ? "" : ": ", join_names(refusals));
  }
  if (!options.add_jacobian) result.log_jacobian += log_jacobian;
  if (!result.before_log_space) result.before_log_space = source;
  if (options.add_jacobian) {
    const Id value = result.pool.number(log_jacobian).id;
    const std::string name = result.unused_name("log_jacobian");
    result.nodes.push_back({.name = name,
                            .kind = NodeKind::kFactor,
                            .value = value,
                            .text = fmt::format("factor {} = {}", name, spelled(result.pool, value)),
                            .terms = {value}});
  }
  const auto again = [options](const GraphPtr& other, MemoryLimit limit) { return log_space(other, options, limit); };
  return reduce_like(share_transformed(std::move(result), *source, again), *graph, memory);
}

}  // namespace bsm
