#include <cmath>

#include "harness/expect.h"

namespace harness {
namespace {

class LogSpace : public Fixture {
 protected:
  Graph graph_of(const std::string& text) {
    return api.graph("g ~ normal(0.1, 0.5); h[2] ~ normal(0, 0.3); t ~ gamma(9, 3); " + text, data());
  }
  static Data data() {
    return {{"d", Numbers{19, -1, 22}},
            {"ok", Numbers{1, 0, 1}},
            {"sky", Numbers{18, NAN, 21}},
            {"c", Numbers{0, 0, 1}},
            {"z", 2}};
  }
  Graph in_log_space(const Graph& graph) {
    bsm_graph* made = nullptr;
    api.call(bsm_log_space, graph, &made, nullptr);
    return {{made, bsm_graph_destroy}};
  }
  void check(const Graph& graph, const char* names) {
    api.call(bsm_check_log_linearity, graph, names, nullptr, nullptr, 0, nullptr, 0, 0.0, 0, nullptr, 0, nullptr);
  }
  Owned<bsm_block> block_of(const Graph& graph, const char* witness) {
    return api.make(bsm_block_destroy, bsm_log_linear_operator, graph, "g, h", api.values({{"t", 3}}), witness, nullptr,
                    0, nullptr, 0, 0.0, 0, nullptr);
  }
  static Numbers theta() { return {0.05, 0.02, -0.01, 3}; }
};

TEST_F(LogSpace, LognormalIsExactUpToTheJacobian) {
  const Graph graph = graph_of("observe d ~ lognormal(g + log(sky), t) where ok; observe z ~ normal(d[0] + g, 1)");
  const Graph transformed = in_log_space(graph);
  expect_close(api.get(bsm_log_space_jacobian, transformed), -std::log(19 * 22));
  expect_close(value_at(api, transformed, theta()) - std::log(19 * 22), value_at(api, graph, theta()));
  EXPECT_EQ(api.text(bsm_log_space_kind, transformed, "d"), "lognormal");
  EXPECT_EQ(api.get<int32_t>(bsm_graph_is_first_order, transformed), 0);
}

TEST_F(LogSpace, MultiplicativeNoiseIsReadHoweverItIsWritten) {
  const double priors = value_at(api, graph_of(""), theta());
  for (const auto& [prediction, noise] : std::vector<std::pair<std::string, std::string>>{
           {"exp(g + h[c]) * sky", "0.02 * mu"},
           {"sky * exp(h)[c] / exp(-g)", "abs(mu) / 50"},
           {"10 ^ ((g + h[c]) / log(10)) * sky", "sqrt((0.02 * mu) ^ 2)"},
           {"-[exp(g + h[0]), 1, exp(g + h[1])] * -sky", "0.02 * sky * exp(g) * exp(h[c])"},
           {"(exp(g / 2) * exp(h[c] / 2)) ^ 2 * sky * t / 3", "mu * 0.02"}}) {
    SCOPED_TRACE(prediction);
    const Graph graph = graph_of("mu = " + prediction + "; observe d ~ normal(mu, " + noise + ") where ok");
    const Graph transformed = in_log_space(graph);
    const double wanted = priors + log_normal(std::log(19) + 2e-4, 0.07 + std::log(18), 0.02) +
                          log_normal(std::log(22) + 2e-4, 0.04 + std::log(21), 0.02);
    expect_close(value_at(api, transformed, theta()), wanted);
    const std::string text = api.text(bsm_graph_text, transformed);
    expect_mentions(text, {"first order"});
    expect_close(value_at(api, api.graph(text, data()), theta()), wanted);
    Numbers fractional(3);
    api.call(bsm_log_space_fractional, transformed, "d", fractional.data(), 3, BSM_ROW_MAJOR);
    expect_close(fractional[2], 0.02);
    check(graph, "g, h");
    expect_close(api.numbers(3, bsm_block_mean, block_of(graph, "t")),
                 quadratic_of(api,
                              api.graph("g ~ normal(0.1, 0.5); h[2] ~ normal(0, 0.3); constrain d: log([19, 22]) + "
                                        "2e-4 ~ normal(g + h + log([18, 21]), 0.02)"),
                              {}, 3)
                     .mean(),
                 1e-9);
  }
}

TEST_F(LogSpace, EachSkippedNodeHasItsReason) {
  for (const auto& [density, reason] : std::vector<std::pair<std::string, std::string>>{
           {"poisson(t)", "not_gaussian_family"},
           {"normal(3, t)", "prediction_static"},
           {"normal(g, 0.01 * abs(g))", "prediction_not_positive"},
           {"normal(-t, 0.01 * t)", "prediction_not_positive"},
           {"normal(exp(g), t)", "noise_additive"},
           {"normal(t, 0.01 * t + 0.001)", "noise_neither"},
           {"normal(exp(g), 0.01 * exp(g + h[0] - h[1]))", "noise_neither"},
           {"normal(t, 0.0601 * t)", "fractional_too_large"},
           {"normal(7 * t, 0.06 * 7 * t)", ""}}) {
    const Graph transformed = in_log_space(graph_of("observe d ~ lognormal(g, 1) where ok; observe z ~ " + density));
    EXPECT_EQ(api.text(bsm_log_space_skipped_reason, transformed, "z"), reason) << density;
    EXPECT_EQ(api.text(bsm_log_space_skipped_why, transformed, "z").empty(), reason.empty());
    if (!reason.empty())
      expect_refusal([&, text = density] { in_log_space(graph_of("observe z ~ " + text)); }, BSM_NOT_LOG_LINEAR,
                     "no_node_qualifies", {"'z'", reason});
  }
}

TEST_F(LogSpace, RefusalsKeepTheirOwnStatus) {
  expect_refusal([&] { in_log_space(graph_of("observe d ~ normal(t, 0.01 * t)")); }, BSM_NOT_LOG_LINEAR,
                 "data_not_positive", {"d[1]"});
  const Graph curved = graph_of("mu = exp(g) + t; observe z ~ normal(mu, 0.01 * mu)");
  expect_refusal([&] { check(curved, "g"); }, BSM_NOT_LOG_LINEAR, "log_not_affine", {"'z'"});
  expect_refusal([&] { check(curved, "gg"); }, BSM_GRAPH_ERROR, "unknown_name");
  const Graph mixed = graph_of("observe d ~ lognormal(g, 1) where ok; observe z ~ normal(g, 1)");
  expect_refusal([&] { block_of(mixed, nullptr); }, BSM_NOT_LOG_LINEAR, "noise_additive", {"'z'"});
  expect_refusal([&] { block_of(graph_of("observe z ~ lognormal(g, 1)"), ""); }, BSM_GRAPH_ERROR, "witness", {"'t'"});
}

TEST_F(LogSpace, TheFirstOrderErrorsHaveTheirStatedSizes) {
  // Evenly spaced normal scores, weighted by their density, stand in for very many draws.
  const Numbers scores = ramp(1601, -8, 0.01);
  struct Row {
    double fractional, variance_excess, mean_ratio, tolerance;
  };
  for (const Row& row :
       {Row{0.004, 0, 1, 1e-3}, {0.06, 0.0088, 1.006, 1e-3}, {0.1, 0.0258, 1.016, 1e-3}, {0.3, 0.3983, 1.185, 2e-2}}) {
    Numbers observed;
    Numbers weights;
    for (const double score : scores) {
      if (1 + row.fractional * score < 1e-9) continue;
      observed.push_back(1 + row.fractional * score);
      weights.push_back(0.01 * std::exp(log_normal(score, 0, 1)));
    }
    const int64_t size = std::ssize(observed);
    Numbers logs(size);
    EXPECT_EQ(
        api.numbers(size, bsm_multiplicative_log_data, observed.data(), size, &row.fractional, 1, logs.data(), size),
        Numbers(size, row.fractional));
    const double square = row.fractional * row.fractional;
    const double mean = product(weights, logs, size)[0];
    for (double& value : logs) value = (value - mean) * (value - mean);
    EXPECT_NEAR(product(weights, logs, size)[0] / square - 1, row.variance_excess, row.tolerance);
    EXPECT_NEAR(1 - mean / (square / 2), row.mean_ratio, row.tolerance);
  }
}

}  // namespace
}  // namespace harness
