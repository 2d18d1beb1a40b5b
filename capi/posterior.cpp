#include <algorithm>

#include "inference/sample.h"
#include "shim.h"

using namespace bsm;
using namespace bsm::capi;

struct bsm_posterior : Handle<Posterior, 9> {};

namespace {

SampleOptions sample_options(const Options& options) {
  const auto whole = [](double value) { return static_cast<int64_t>(value); };
  return {whole(options.chains),
          whole(options.threads),
          whole(options.warmup),
          whole(options.draws),
          static_cast<int>(options.max_depth),
          options.target_accept,
          options.dense_metric != 0};
}

// The chains that `chain` stands for.
Indices chains_in(const Posterior& posterior, int64_t chain) {
  const int64_t count = std::ssize(posterior.chains);
  if (chain < BSM_ALL_CHAINS || chain >= count)
    bad_argument("chain", fmt::format("is {}, but the {} chains count from 0", chain, count));
  return chain == BSM_ALL_CHAINS ? iota(count) : iota(1, chain);
}

int64_t draw_count(const Posterior& posterior, int64_t chain) {
  int64_t count = 0;
  for (const int32_t each : chains_in(posterior, chain)) count += std::ssize(posterior.chains[each].transitions);
  return count;
}

void statistic_out(const Posterior& posterior, const char* name, const std::function<double(const Series&)>& statistic,
                   double* out, int64_t capacity, int32_t layout) {
  const Posterior::Quantity quantity = posterior.quantity(name_in(name));
  std::vector<double> values(buffer_out(out, capacity, element_count(quantity.variable.shape)).size());
  for (int64_t element = 0; element < std::ssize(values); ++element)
    values[element] = statistic(posterior.series(quantity, element));
  write_layout(values.data(), quantity.variable.shape, layout_in(layout), out);
}

}  // namespace

bsm_status bsm_sample(bsm_context* context, const bsm_graph* graph, const bsm_values* start, const char* names,
                      int64_t seed, bsm_posterior** out) {
  return created(context, out, [&](Context& state) {
    SampleOptions options = sample_options(state.options);
    options.seed = seed;
    if (names != nullptr) options.names = names_in(names, "names");
    Posterior posterior = sample(use(graph, "graph"), start != nullptr ? use(start, "start") : Values(), options,
                                 state.progress, state.memory());
    const Names doubts = state.logger.is_on() ? posterior.doubts() : Names();
    if (!doubts.empty()) state.logger.write(LogLevel::kWarning, "the run has not converged: " + join_names(doubts));
    return posterior;
  });
}

bsm_status bsm_infer(bsm_context* context, const char* model, const bsm_values* data, int64_t seed,
                     bsm_posterior** out) {
  if (out != nullptr) *out = nullptr;
  bsm_graph* graph = nullptr;
  bsm_graph* reduced = nullptr;
  bsm_status status = bsm_graph_create(context, model, data, &graph);
  if (status == BSM_OK) status = bsm_reduce(context, graph, nullptr, 0, &reduced);
  if (status == BSM_OK) status = bsm_sample(context, reduced, nullptr, nullptr, seed, out);
  bsm_graph_destroy(reduced);
  bsm_graph_destroy(graph);
  return status;
}

void bsm_posterior_destroy(bsm_posterior* posterior) { destroy(posterior); }

bsm_status bsm_posterior_names(bsm_context* context, const bsm_posterior* posterior, char* text, int64_t capacity,
                               int64_t* length) {
  return guarded(context, [&](Context&) {
    text_out(join_names(names_of(use(posterior, "posterior").variables)), text, capacity, length);
  });
}

bsm_status bsm_posterior_shape(bsm_context* context, const bsm_posterior* posterior, const char* name, int64_t* shape,
                               int64_t capacity, int32_t* rank) {
  return guarded(context, [&](Context&) {
    shape_out(use(posterior, "posterior").quantity(name_in(name)).variable.shape, shape, capacity, rank);
  });
}

bsm_status bsm_posterior_chains(bsm_context* context, const bsm_posterior* posterior, int64_t* count) {
  return guarded(context, [&](Context&) { result(count, "count") = std::ssize(use(posterior, "posterior").chains); });
}

bsm_status bsm_posterior_draw_count(bsm_context* context, const bsm_posterior* posterior, int64_t chain,
                                    int64_t* count) {
  return guarded(context, [&](Context&) { result(count, "count") = draw_count(use(posterior, "posterior"), chain); });
}

bsm_status bsm_posterior_draws(bsm_context* context, const bsm_posterior* posterior, const char* name, int64_t chain,
                               double* out, int64_t capacity, int32_t layout) {
  return guarded(context, [&](Context&) {
    const Posterior& run = use(posterior, "posterior");
    const Posterior::Quantity quantity = run.quantity(name_in(name));
    const Shape shape = joined({draw_count(run, chain)}, quantity.variable.shape);
    check_rank(std::ssize(shape));
    std::vector<double> values;
    values.reserve(buffer_out(out, capacity, element_count(shape)).size());
    const int64_t size = element_count(quantity.variable.shape);
    for (const int32_t each : chains_in(run, chain)) {
      for (int64_t at = 0; at < std::ssize(run.chains[each].transitions) * size; ++at)
        values.push_back(run.value(quantity, each, at / size, at % size));
    }
    write_layout(values.data(), shape, layout_in(layout), out);
  });
}

bsm_status bsm_posterior_summary(bsm_context* context, const bsm_posterior* posterior, const char* name,
                                 const char* statistic, double* out, int64_t capacity, int32_t layout) {
  using Statistic = std::pair<std::string_view, double (*)(const Series&)>;
  static constexpr std::array<Statistic, 5> kStatistics{
      {{"mean", mean_of}, {"sd", deviation_of}, {"rhat", r_hat}, {"essbulk", bulk_size}, {"esstail", tail_size}}};
  return guarded(context, [&](Context&) {
    const auto* found =
        std::ranges::find(kStatistics, folded(clean_name(text_in(statistic, "statistic"))), &Statistic::first);
    if (found == kStatistics.end()) bad_argument("statistic", "is not one of mean, sd, r_hat, ess_bulk and ess_tail");
    statistic_out(use(posterior, "posterior"), name, found->second, out, capacity, layout);
  });
}

bsm_status bsm_posterior_quantile(bsm_context* context, const bsm_posterior* posterior, const char* name,
                                  double probability, double* out, int64_t capacity, int32_t layout) {
  return guarded(context, [&](Context&) {
    if (!(probability >= 0 && probability <= 1)) bad_argument("probability", "must lie between 0 and 1");
    statistic_out(
        use(posterior, "posterior"), name, [&](const Series& series) { return quantile_of(series, probability); }, out,
        capacity, layout);
  });
}

bsm_status bsm_posterior_diagnostics(bsm_context* context, const bsm_posterior* posterior, int32_t* converged,
                                     int64_t* divergences, int32_t* cancelled) {
  return guarded(context, [&](Context&) {
    const Posterior& run = use(posterior, "posterior");
    result(converged, "converged") = run.doubts().empty() ? 1 : 0;
    if (divergences != nullptr) *divergences = run.divergences();
    if (cancelled != nullptr) *cancelled = run.cancelled ? 1 : 0;
  });
}

bsm_status bsm_posterior_table(bsm_context* context, const bsm_posterior* posterior, const char* names, char* text,
                               int64_t capacity, int64_t* length) {
  return guarded(context, [&](Context&) {
    text_out(use(posterior, "posterior").table(names != nullptr ? names_in(names, "names") : Names()), text, capacity,
             length);
  });
}

bsm_status bsm_posterior_write_csv(bsm_context* context, const bsm_posterior* posterior, int64_t chain,
                                   const char* path) {
  return guarded(context, [&](Context&) {
    const Posterior& run = use(posterior, "posterior");
    if (chain == BSM_ALL_CHAINS) bad_argument("chain", "must be one chain: Stan CSV has a file for each");
    run.write_stan_csv(chains_in(run, chain)[0], std::string(text_in(path, "path")));
  });
}
