#include <algorithm>

#include "evaluator_handle.h"
#include "language/model_text.h"

using namespace bsm;
using namespace bsm::capi;

bsm_status bsm_graph_create(bsm_context* context, const char* model, const bsm_values* data, bsm_graph** out) {
  return created(context, out, [&](Context& state) {
    GraphPtr graph = read_model(text_in(model, "model"), use(data, "data"), state.functions, state.memory());
    state.logger.write(LogLevel::kInfo, fmt::format("read {} nodes, with the latents {}", graph->nodes.size(),
                                                    variables_text(graph->latents())));
    return graph;
  });
}

bsm_status bsm_graph_with_data(bsm_context* context, const bsm_graph* graph, const bsm_values* data, bsm_graph** out) {
  return created(context, out,
                 [&](Context& state) { return use(graph, "graph")->remake(use(data, "data"), state.memory()); });
}

void bsm_graph_destroy(bsm_graph* graph) { destroy(graph); }

bsm_status bsm_graph_node_count(bsm_context* context, const bsm_graph* graph, int64_t* count) {
  return guarded(context, [&](Context&) { result(count, "count") = std::ssize(use(graph, "graph")->nodes); });
}

bsm_status bsm_graph_node_name(bsm_context* context, const bsm_graph* graph, int64_t index, char* text,
                               int64_t capacity, int64_t* length) {
  return guarded(context, [&](Context&) {
    const std::vector<Node>& nodes = use(graph, "graph")->nodes;
    if (index < 0 || index >= std::ssize(nodes))
      bad_argument("index", fmt::format("is {}, but the {} nodes count from 0", index, nodes.size()));
    text_out(nodes[index].name, text, capacity, length);
  });
}

bsm_status bsm_graph_node_kind(bsm_context* context, const bsm_graph* graph, const char* name, int32_t* kind) {
  return guarded(context, [&](Context&) {
    result(kind, "kind") = static_cast<int32_t>(use(graph, "graph")->node(name_in(name)).kind);
  });
}

bsm_status bsm_graph_node_shape(bsm_context* context, const bsm_graph* graph, const char* name, int64_t* shape,
                                int64_t capacity, int32_t* rank) {
  return guarded(context,
                 [&](Context&) { shape_out(use(graph, "graph")->node(name_in(name)).shape, shape, capacity, rank); });
}

bsm_status bsm_graph_node_place(bsm_context* context, const bsm_graph* graph, const char* name, int32_t space,
                                int64_t* first, int64_t* count) {
  return guarded(context, [&](Context&) {
    const Graph& model = *use(graph, "graph");
    const std::string& wanted = find_latents(model, {name_in(name)})[0]->name;
    const std::vector<Variable> latents = latents_in(model, space_in(space));
    const auto found = std::ranges::find(latents, wanted, &Variable::name);
    result(first, "first") = total_size({latents.begin(), found});
    result(count, "count") = element_count(found->shape);
  });
}

bsm_status bsm_graph_size(bsm_context* context, const bsm_graph* graph, int32_t space, int64_t* size) {
  return guarded(
      context, [&](Context&) { result(size, "size") = total_size(latents_in(*use(graph, "graph"), space_in(space))); });
}

bsm_status bsm_graph_node_value(bsm_context* context, const bsm_graph* graph, const char* name, const bsm_values* at,
                                double* out, int64_t capacity, int32_t layout) {
  return guarded(context, [&](Context& state) {
    array_out(node_value(*use(graph, "graph"), name_in(name), use(at, "at"), state.memory()), out, capacity, layout);
  });
}

bsm_status bsm_graph_text(bsm_context* context, const bsm_graph* graph, char* text, int64_t capacity, int64_t* length) {
  return guarded(context, [&](Context&) { text_out(model_text(*use(graph, "graph")), text, capacity, length); });
}

bsm_status bsm_graph_unconstrain(bsm_context* context, const bsm_graph* graph, const double* theta, int64_t size,
                                 double* out, int64_t capacity) {
  return guarded(context, [&](Context& state) {
    const Graph& model = *use(graph, "graph");
    const auto natural = exactly_in(theta, size, total_size(model.latents()), "theta");
    numbers_out(unconstrain_point(model.working_copy(state.memory()), natural), out, capacity);
  });
}

bsm_status bsm_graph_constrain(bsm_context* context, const bsm_graph* graph, const double* theta, int64_t size,
                               double* out, int64_t capacity) {
  return guarded(context, [&](Context& state) {
    const Graph& model = *use(graph, "graph");
    const auto free = exactly_in(theta, size, total_size(latents_in(model, Space::kUnconstrained)), "theta");
    numbers_out(constrain_point(model.working_copy(state.memory()), free), out, capacity);
  });
}

bsm_status bsm_graph_ravel(bsm_context* context, const bsm_graph* graph, const bsm_values* at, double* out,
                           int64_t capacity) {
  return guarded(context, [&](Context&) { numbers_out(use(graph, "graph")->point(use(at, "at")), out, capacity); });
}

bsm_status bsm_graph_unravel(bsm_context* context, const bsm_graph* graph, const double* theta, int64_t size,
                             bsm_values* out) {
  return guarded(context, [&](Context&) {
    const std::vector<Variable> latents = use(graph, "graph")->latents();
    values_out(unravel(latents, exactly_in(theta, size, total_size(latents), "theta").data()), use(out, "out"));
  });
}

bsm_status bsm_log_joint(bsm_context* context, const bsm_graph* graph, const bsm_values* at, double* out) {
  return guarded(context, [&](Context& state) {
    result(out, "out") = log_joint(*use(graph, "graph"), use(at, "at"), state.memory());
  });
}

bsm_status bsm_evaluator_create(bsm_context* context, const bsm_graph* graph, int32_t space, bsm_evaluator** out) {
  return created(context, out, [&](Context& state) {
    return Evaluator(use(graph, "graph")->working_copy(state.memory()), {.space = space_in(space)});
  });
}

void bsm_evaluator_destroy(bsm_evaluator* evaluator) { destroy(evaluator); }

bsm_status bsm_evaluator_log_density(bsm_context* context, bsm_evaluator* evaluator, const double* theta, int64_t size,
                                     double* value, double* gradient) {
  return guarded(context, [&](Context&) {
    Evaluator& compiled = use(evaluator, "evaluator");
    double& density = result(value, "value");
    density = compiled.log_density(exactly_in(theta, size, compiled.size(), "theta").data(), gradient);
  });
}
