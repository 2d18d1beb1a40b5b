#include "collapse/collapse.h"

#include <algorithm>

#include "graph/evaluator.h"
#include "linear/analysis.h"
#include "shim.h"

using namespace bsm;
using namespace bsm::capi;

namespace {

const Node& evidence_in(const bsm_graph* graph, const char* name) {
  const Node& node = use(graph, "graph")->node(name_in(name));
  if (node.kind != NodeKind::kEvidence)
    refuse(Status::kGraphError, "not_evidence", node.name, "'{}' is not an evidence node", node.name);
  return node;
}

}  // namespace

bsm_status bsm_marginal_log_density(bsm_context* context, const bsm_graph* graph, const char* exact_names,
                                    const bsm_values* at, double* out) {
  return guarded(context, [&](Context& state) {
    result(out, "out") =
        marginal_log_density(use(graph, "graph"), names_in(exact_names, "exact_names"), use(at, "at"), state.memory());
  });
}

bsm_status bsm_collapse_graph(bsm_context* context, const bsm_graph* graph, const char* exact_names,
                              const char* nuts_names, bsm_graph** out) {
  return created(context, out, [&](Context& state) {
    const auto remaining = nuts_names == nullptr ? std::nullopt : std::optional(names_in(nuts_names, "nuts_names"));
    GraphPtr reduced = collapse(use(graph, "graph"), names_in(exact_names, "exact_names"), remaining, state.memory());
    state.logger.write(LogLevel::kInfo, reduced->plan_summary);
    return reduced;
  });
}

bsm_status bsm_observed_descendants(bsm_context* context, const bsm_graph* graph, const char* names, char* text,
                                    int64_t capacity, int64_t* length) {
  return guarded(context, [&](Context&) {
    text_out(join_names(observed_descendants(*use(graph, "graph"), names_in(names, "names"))), text, capacity, length);
  });
}

bsm_status bsm_evidence_exact_names(bsm_context* context, const bsm_graph* graph, const char* name, char* text,
                                    int64_t capacity, int64_t* length) {
  return guarded(context,
                 [&](Context&) { text_out(join_names(evidence_in(graph, name).taken_out), text, capacity, length); });
}

bsm_status bsm_evidence_over(bsm_context* context, const bsm_graph* graph, const char* name, char* text,
                             int64_t capacity, int64_t* length) {
  return guarded(context, [&](Context& state) {
    const Ids& terms = evidence_in(graph, name).terms;
    const Graph work = graph->content->working_copy(state.memory());
    Names over;
    for (const Node* latent : latents_read_by(work, terms)) over.push_back(latent->name);
    text_out(join_names(over), text, capacity, length);
  });
}

bsm_status bsm_graph_node_log_density(bsm_context* context, const bsm_graph* graph, const char* name,
                                      const bsm_values* at, double* out) {
  return guarded(context, [&](Context& state) {
    result(out, "out") =
        node_log_density(use(graph, "graph")->working_copy(state.memory()), name_in(name), use(at, "at"));
  });
}
