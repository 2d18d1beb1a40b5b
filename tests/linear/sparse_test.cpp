#include <cmath>

#include "harness/expect.h"
#include "harness/workloads.h"

namespace harness {
namespace {

using Sparse = Fixture;

// Rows of three entries, near the diagonal or anywhere, beside some dense columns.
TEST_F(Sparse, RandomPatternsMatchTheOracle) {
  for (int seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    Draws draws(seed);
    const int64_t size = 9 + draws.below(seed % 8 == 0 ? 300 : 70);
    const int64_t rows = 1 + draws.below(4 * size);
    const int64_t dense = seed % 5 == 0 ? 20 : draws.below(3);
    const int64_t reach = seed % 3 == 0 ? size : 1 + draws.below(3);
    const bool moving = seed % 2 == 0;
    const Tensor entries = draws.matrix(rows, 3);
    const Tensor design = draws.matrix(rows, dense);
    const Numbers y = draws.normals(rows);
    const Numbers err = draws.uniforms(rows, 0.3, 2);
    Numbers places;
    Quadratic oracle(size + dense);
    for (int64_t j = 0; j < size + dense; ++j) oracle.add_row({{j, 1}}, 0.2, j < size ? 0.8 : 3);
    for (int64_t i = 0; i < rows; ++i) {
      std::vector<std::pair<int64_t, double>> row;
      for (int64_t k = 0, first = draws.below(size); k < 3; ++k) {
        places.push_back(static_cast<double>(
            row.emplace_back((first + draws.below(reach)) % size, 1.2 * entries.numbers[3 * i + k]).first));
      }
      for (int64_t j = 0; j < dense; ++j) row.emplace_back(size + j, design.numbers[i * dense + j]);
      oracle.add_row(row, y[i] - 1.2, moving ? 0.6 + err[i] : 0.6 * err[i]);
    }
    const Graph graph = api.graph(
        "p[3] ~ flat(); x[n] ~ normal(0.2, p[0]); b[size(X, 1)] ~ normal(0.2, 3)\n"
        "observe y ~ normal(p[1] * (1 + sum(E * x[at], 1)) + X @ b, p[2] " +
            std::string(moving ? "+" : "*") + " err)",
        {{"n", static_cast<double>(size)},
         {"E", entries},
         {"at", Tensor({rows, 3}, places)},
         {"X", design},
         {"y", y},
         {"err", err}});
    const Numbers point{0.8, 1.2, 0.6};
    const Graph reduced = api.collapse(graph, "x, b");
    expect_close(value_at(api, reduced, point), oracle.log_integral());
    expect_gradient(api, reduced, point);
    const auto block = api.make(bsm_block_destroy, bsm_linear_operator, graph, "x, b", api.values({{"p", point}}),
                                nullptr, nullptr, 0, nullptr, 0, 0.0, 0);
    const Numbers covariance = oracle.covariance();
    Numbers variances;
    for (int64_t j = 0; j < size + dense; ++j) variances.push_back(covariance[j * (size + dense + 1)]);
    expect_close(api.numbers(size + dense, bsm_block_mean, block), oracle.mean());
    expect_close(api.numbers(size + dense, bsm_block_variances, block), variances);
    expect_close(api.numbers(std::ssize(covariance), bsm_block_covariance, block), covariance);
  }
}

long double kalman(const Numbers& y, long double step, long double noise) {
  long double mean = 0;
  long double variance = 100;
  long double total = 0;
  for (const double sample : y) {
    if (!std::isnan(sample)) {
      const long double spread = variance + noise * noise;
      total -= (std::log(2 * std::acos(-1.0L) * spread) + (sample - mean) * (sample - mean) / spread) / 2;
      mean += variance / spread * (sample - mean);
      variance *= noise * noise / spread;
    }
    variance += step * step;
  }
  return total;
}

TEST_F(Sparse, LongChainsMatchAKalmanFilterEvenWhenStiff) {
  Draws draws(1);
  for (const bool gaps : {false, true}) {
    Numbers y = draws.normals(5000, 3);
    for (double& sample : y) sample = gaps && draws.below(5) == 0 ? NAN : sample;
    const Graph graph = api.collapse(
        api.graph(
            "p[2] ~ flat(); x[size(y)] ~ ar1(0, 10, 1, exp(p[0])); observe y ~ normal(x, exp(p[1])) where isfinite(y)",
            {{"y", y}}),
        "x");
    const auto oracle = [&](const Numbers& p) {
      return static_cast<double>(kalman(y, std::exp(p[0]), std::exp(p[1])) - kalman(y, 1e-4, 1));
    };
    on_each_target([&] {
      for (const double log_step : {-1.0, -9.0, -14.0}) {
        const Evaluation found = api.evaluate(api.evaluator(graph), {log_step, 0.1});
        expect_close(found.value, static_cast<double>(kalman(y, std::exp(log_step), std::exp(0.1))));
        expect_close(found.gradient, differences(oracle, {log_step, 0.1}, 1e-3), 1e-6);
      }
    });
  }
}

TEST_F(Sparse, AVarianceNearZeroKeepsItsGradient) {
  const Graph graph = api.graph("t ~ flat(); top ~ normal(0, 3); u[50] ~ normal(top, exp(t)); observe y ~ normal(u, 1)",
                                {{"y", Draws(2).normals(50)}});
  expect_close(api.evaluate(api.evaluator(api.collapse(graph, "top, u")), {-16}).gradient, {0}, 1e-7);
}

TEST_F(Sparse, FlatPriorsAreRefusedAsInTheDenseCase) {
  Draws draws(3);
  const Data data{{"y", draws.normals(900)}, {"g", draws.indices(900, 40)}};
  const auto collapse = [&](const std::string& model) { api.collapse(api.graph(model, data), "m, u"); };
  expect_refusal([&] { collapse("m ~ flat(); u[40] ~ flat(); observe y ~ normal(m + u[g], 1)"); }, BSM_STRUCTURE_ERROR,
                 "unconstrained");
  expect_refusal([&] { collapse("m ~ normal(0, 1); u[41] ~ flat(); observe y ~ normal(u[g], 1)"); },
                 BSM_STRUCTURE_ERROR, "unconstrained", {"u[40]"});
}

TEST_F(Sparse, MemoryFollowsTheStructure) {
  api.call(bsm_context_set_option, "max_bytes", 1e8);
  for (const Workload& work : {grouped(200000, 50000), drifting(100000, 1), tracking(10000, 3), slopes(50000, 5000)})
    expect_gradient(api, work.reduced(api), work.point);
}

}  // namespace
}  // namespace harness
