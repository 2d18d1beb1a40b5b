#include "discrete/posterior.h"
#include "discrete/structure.h"
#include "discrete/sum.h"
#include "graph/evaluator.h"
#include "shim.h"

using namespace bsm;
using namespace bsm::capi;

static_assert(BSM_ENUMERATION_BUDGET == kEnumerationBudget);

namespace {

int64_t budget_in(int64_t budget) {
  if (budget < 1) bad_argument("budget", "must be at least 1");
  return budget;
}

Graph unsummed_copy(const Context& state, const bsm_graph* graph) {
  return before_sum(use(graph, "graph"))->working_copy(state.memory());
}

void count_out(const StateCount& states, int64_t* count, double* log10_count) {
  result(count, "count") = states.saturated;
  if (log10_count != nullptr) *log10_count = states.log10;
}

DiscretePosterior posterior_in(const Context& state, const bsm_graph* graph, const bsm_values* at, int64_t budget) {
  return {use(graph, "graph"), use(at, "at"), budget_in(budget), state.memory()};
}

}  // namespace

bsm_status bsm_discrete_latents(bsm_context* context, const bsm_graph* graph, char* text, int64_t capacity,
                                int64_t* length) {
  return guarded(context, [&](Context& state) {
    text_out(join_names(names_of(Sites(unsummed_copy(state, graph)).latents())), text, capacity, length);
  });
}

bsm_status bsm_enumeration_states(bsm_context* context, const bsm_graph* graph, int64_t* count, double* log10_count) {
  return guarded(context, [&](Context& state) {
    const Indices states = Sites(unsummed_copy(state, graph)).states;
    count_out(StateCount(states, iota(std::ssize(states))), count, log10_count);
  });
}

bsm_status bsm_largest_table(bsm_context* context, const bsm_graph* graph, int64_t* count, double* log10_count) {
  return guarded(context, [&](Context& state) {
    count_out(DiscreteStructure(unsummed_copy(state, graph)).largest_table(), count, log10_count);
  });
}

bsm_status bsm_sum_discrete(bsm_context* context, const bsm_graph* graph, int64_t budget, bsm_graph** out) {
  return created(context, out, [&](Context& state) {
    GraphPtr summed = sum_discrete(use(graph, "graph"), budget_in(budget), state.memory());
    if (!summed->plan_summary.empty()) state.logger.write(LogLevel::kInfo, summed->plan_summary);
    return summed;
  });
}

bsm_status bsm_marginal_log_likelihood(bsm_context* context, const bsm_graph* graph, const bsm_values* at,
                                       int64_t budget, double* out) {
  return guarded(context, [&](Context& state) {
    result(out, "out") =
        log_joint(*sum_discrete(use(graph, "graph"), budget_in(budget), state.memory()), use(at, "at"), state.memory());
  });
}

bsm_status bsm_posterior_marginals(bsm_context* context, const bsm_graph* graph, const bsm_values* at, int64_t budget,
                                   bsm_values* out) {
  return guarded(context, [&](Context& state) {
    values_out(posterior_in(state, graph, at, budget).marginals(), use(out, "out"));
  });
}

bsm_status bsm_most_probable(bsm_context* context, const bsm_graph* graph, const bsm_values* at, int64_t budget,
                             bsm_values* out, double* log_joint) {
  return guarded(context, [&](Context& state) {
    auto [states, value] = posterior_in(state, graph, at, budget).most_probable();
    values_out(std::move(states), use(out, "out"));
    if (log_joint != nullptr) *log_joint = value;
  });
}

bsm_status bsm_discrete_draws(bsm_context* context, const bsm_graph* graph, const bsm_values* at, int64_t budget,
                              int64_t seed, int64_t count, bsm_values* out) {
  return guarded(context, [&](Context& state) {
    values_out(posterior_in(state, graph, at, budget).draws(seed, size_in(count, "count")), use(out, "out"));
  });
}

bsm_status bsm_enumerate(bsm_context* context, const bsm_graph* graph, const bsm_values* at, int64_t budget,
                         bsm_values* marginals, double* log_likelihood) {
  return guarded(context, [&](Context& state) {
    double& total = result(log_likelihood, "log_likelihood");
    Enumeration found = enumerate(use(graph, "graph"), use(at, "at"), budget_in(budget), state.memory());
    if (marginals != nullptr && found.log_likelihood == -kInfinity) refuse_impossible_evidence();
    if (marginals != nullptr) values_out(std::move(found.marginals), use(marginals, "marginals"));
    total = found.log_likelihood;
  });
}
