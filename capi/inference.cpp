#include "evaluator_handle.h"
#include "inference/hessian.h"
#include "inference/optimise.h"
#include "inference/reduce.h"

using namespace bsm;
using namespace bsm::capi;

struct bsm_fit : Handle<Fit, 8> {};

bsm_status bsm_context_set_progress(bsm_context* context, bsm_progress_callback callback, void* user) {
  return guarded(context, [&](Context& state) {
    state.progress = callback == nullptr ? Progress() : [=](double fraction) { return callback(user, fraction) == 0; };
  });
}

bsm_status bsm_reduce(bsm_context* context, const bsm_graph* graph, const char* held_back, int32_t first_order,
                      bsm_graph** out) {
  return created(context, out, [&](Context& state) {
    const ReduceOptions options{held_back != nullptr ? names_in(held_back, "held_back") : Names(),
                                flag_in(first_order, "first_order"), static_cast<int64_t>(state.options.budget)};
    GraphPtr reduced = reduce(use(graph, "graph"), options, state.memory());
    if (!reduced->plan_summary.empty()) state.logger.write(LogLevel::kInfo, reduced->plan_summary);
    if (reduced->first_order) state.logger.write(LogLevel::kWarning, kFirstOrderNotice);
    return reduced;
  });
}

bsm_status bsm_graph_report(bsm_context* context, const bsm_graph* graph, char* text, int64_t capacity,
                            int64_t* length) {
  return guarded(context, [&](Context&) { text_out(reduction_report(use(graph, "graph")), text, capacity, length); });
}

bsm_status bsm_graph_latent_fate(bsm_context* context, const bsm_graph* graph, const char* name, int32_t* fate) {
  return guarded(context, [&](Context&) {
    result(fate, "fate") = static_cast<int32_t>(decision_on(*use(graph, "graph"), name_in(name)).fate);
  });
}

bsm_status bsm_log_evidence(bsm_context* context, const bsm_graph* graph, double* out, int32_t* improper) {
  return guarded(context, [&](Context& state) {
    const GraphPtr& model = use(graph, "graph");
    const Names left = names_of(model->latents());
    if (!left.empty())
      refuse(Status::kStructureError, "latents_remain", left[0],
             "the evidence is exact only when no latent remains, and these do: {}", join_names(left));
    result(improper, "improper") = is_improper(model) ? 1 : 0;
    result(out, "out") = log_joint(*model, {}, state.memory()) + model->log_jacobian;
  });
}

bsm_status bsm_evaluator_hessian(bsm_context* context, bsm_evaluator* evaluator, const double* theta, int64_t size,
                                 double* out, int64_t capacity) {
  return guarded(context, [&](Context& state) {
    Evaluator& compiled = use(evaluator, "evaluator");
    const auto point = exactly_in(theta, size, compiled.size(), "theta");
    buffer_out(out, capacity, element_count({size, size}));
    numbers_out(hessian(compiled, point, state.memory()), out, capacity);
  });
}

bsm_status bsm_optimise(bsm_context* context, const bsm_graph* graph, const bsm_values* start, int32_t with_priors,
                        bsm_fit** out) {
  return created(context, out, [&](Context& state) {
    const FitOptions options{flag_in(with_priors, "with_priors"), static_cast<int64_t>(state.options.max_evaluations)};
    Fit fit(use(graph, "graph"), start != nullptr ? use(start, "start") : Values(), options, state.progress,
            state.memory());
    state.logger.write(fit.converged() ? LogLevel::kInfo : LogLevel::kWarning,
                       fmt::format("the fit {} after {} evaluations",
                                   fit.converged() ? "converged" : "had not converged", fit.evaluations()));
    return fit;
  });
}

void bsm_fit_destroy(bsm_fit* fit) { destroy(fit); }

bsm_status bsm_fit_result(bsm_context* context, const bsm_fit* fit, double* log_density, int32_t* converged,
                          int64_t* evaluations) {
  return guarded(context, [&](Context&) {
    result(log_density, "log_density") = use(fit, "fit").log_density();
    result(converged, "converged") = fit->content.converged() ? 1 : 0;
    if (evaluations != nullptr) *evaluations = fit->content.evaluations();
  });
}

bsm_status bsm_fit_estimates(bsm_context* context, const bsm_fit* fit, bsm_values* out) {
  return guarded(context, [&](Context&) { values_out(use(fit, "fit").estimates(), use(out, "out")); });
}

bsm_status bsm_fit_standard_errors(bsm_context* context, bsm_fit* fit, bsm_values* out) {
  return guarded(context, [&](Context&) { values_out(use(fit, "fit").standard_errors(), use(out, "out")); });
}

bsm_status bsm_fit_covariance(bsm_context* context, bsm_fit* fit, double* out, int64_t capacity) {
  return guarded(context, [&](Context&) { numbers_out(use(fit, "fit").covariance(), out, capacity); });
}
