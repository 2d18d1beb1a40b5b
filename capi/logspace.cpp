#include "expr/build.h"
#include "logspace/log_space.h"
#include "shim.h"

using namespace bsm;
using namespace bsm::capi;

static_assert(BSM_FIRST_ORDER_MAX_FRACTIONAL == kFirstOrderMaxFractional);

namespace {

const LogReading& reading_in(const bsm_graph* graph, const char* name) {
  const Node& node = declared_graph(use(graph, "graph"))->node(name_in(name));
  if (!node.log_reading)
    refuse(Status::kGraphError, "not_in_log_space", node.name,
           "'{}' is not an observed node that log space has looked at", node.name);
  return *node.log_reading;
}

}  // namespace

bsm_status bsm_log_space(bsm_context* context, const bsm_graph* graph, bsm_graph** out, double* log_jacobian) {
  return created(context, out, [&](Context& state) {
    GraphPtr transformed = log_space(use(graph, "graph"), {}, state.memory());
    if (transformed->first_order) state.logger.write(LogLevel::kWarning, kFirstOrderNotice);
    if (log_jacobian != nullptr) *log_jacobian = transformed->log_jacobian - graph->content->log_jacobian;
    return transformed;
  });
}

bsm_status bsm_log_space_kind(bsm_context* context, const bsm_graph* graph, const char* name, char* text,
                              int64_t capacity, int64_t* length) {
  return guarded(context, [&](Context&) { text_out(reading_in(graph, name).kind, text, capacity, length); });
}

bsm_status bsm_log_space_skipped_reason(bsm_context* context, const bsm_graph* graph, const char* name, char* text,
                                        int64_t capacity, int64_t* length) {
  return guarded(context, [&](Context&) { text_out(reading_in(graph, name).reason, text, capacity, length); });
}

bsm_status bsm_log_space_skipped_why(bsm_context* context, const bsm_graph* graph, const char* name, char* text,
                                     int64_t capacity, int64_t* length) {
  return guarded(context, [&](Context&) { text_out(reading_in(graph, name).why, text, capacity, length); });
}

bsm_status bsm_log_space_fractional(bsm_context* context, const bsm_graph* graph, const char* name, double* out,
                                    int64_t capacity, int32_t layout) {
  return guarded(context, [&](Context& state) {
    const LogReading& reading = reading_in(graph, name);
    if (reading.fractional < 0)
      refuse(Status::kGraphError, "not_multiplicative", name_in(name), "'{}' is {}, not multiplicative", name_in(name),
             reading.kind);
    array_out(graph->content->working_copy(state.memory()).pool.value(reading.fractional), out, capacity, layout);
  });
}

bsm_status bsm_log_space_jacobian(bsm_context* context, const bsm_graph* graph, double* log_jacobian) {
  return guarded(context, [&](Context&) { result(log_jacobian, "log_jacobian") = use(graph, "graph")->log_jacobian; });
}

bsm_status bsm_graph_is_first_order(bsm_context* context, const bsm_graph* graph, int32_t* answer) {
  return guarded(context, [&](Context&) { result(answer, "answer") = use(graph, "graph")->first_order ? 1 : 0; });
}

bsm_status bsm_multiplicative_log_data(bsm_context* context, const double* observed, int64_t size,
                                       const double* fractional, int64_t fractional_size, double* log_data,
                                       int64_t log_data_capacity, double* noise, int64_t noise_capacity) {
  return guarded(context, [&](Context&) {
    Pool pool;
    const Expr data = pool.data(numbers_in(observed, size, "observed"));
    const Expr fraction =
        pool.data(exactly_in(fractional, fractional_size, fractional_size == 1 ? 1 : size, "fractional"));
    numbers_out(value_of(multiplicative_log_data(data, fraction)), log_data, log_data_capacity, "log_data");
    numbers_out(value_of(broadcast(fraction, data.shape())), noise, noise_capacity, "noise");
  });
}
