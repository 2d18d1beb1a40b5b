#include <cmath>

#include "harness/expect.h"
#include "harness/lme4_data.h"
#include "harness/workloads.h"

namespace harness {
namespace {

class Collapse : public Fixture {
 protected:
  // The block is declared last.
  void expect_exact(const std::string& model, const Data& data, const std::string& block, const Numbers& rest) {
    SCOPED_TRACE(model);
    const Graph graph = api.graph(model, data);
    const Graph reduced = api.collapse(graph, block);
    const int64_t size = api.get<int64_t>(bsm_graph_size, graph, BSM_NATURAL_SPACE) - std::ssize(rest);
    expect_close(value_at(api, reduced, rest), quadratic_of(api, graph, rest, size).log_integral(), 1e-9);
    expect_gradient(api, reduced, rest);
  }
};

TEST_F(Collapse, EveryAffineOperationMatchesTheOracle) {
  Draws draws(1);
  for (const int64_t rows : {6, 60}) {
    const Data data{{"y", draws.normals(rows)},
                    {"t", draws.normals(rows)},
                    {"g", draws.indices(rows, 3)},
                    {"B", draws.matrix(rows, 3)},
                    {"C", draws.matrix(rows, 6)}};
    for (const std::string location : {"p * (B @ x)",
                                       "B @ (x * [p, q, 1]) + q * t - W[0, 0] / p",
                                       "x[g] + W[g, 1] * t * q + p",
                                       "(B * exp(p * t)[:, None]) @ x",
                                       "x @ transpose(B)",
                                       "C @ reshape(W, 6) + C[:, :3] @ W[:, 0]",
                                       "sum(B * x, 1) + sum(W)",
                                       "sum((B @ W) * [p, 1], 1)",
                                       "cumsum(B @ x) / 9",
                                       "cumsum(x)[g] * q",
                                       "where(t > 0, x[0] * log(t), B @ x)",
                                       "where(t > p, x[1], q - x[2])",
                                       "B @ solve(eye(3) + p * B[:3] / 9, x)",
                                       "concat(x[1:], q)[g]",
                                       "(W @ [[p, 0], [q, 1]])[g, 0]",
                                       "B @ diag(x) @ [1, p, q]",
                                       "x[0] * exp([x[1], q][1])",
                                       "(B @ x)[g] - x[g]",
                                       "B @ [p, q, p * q] + x[g]",
                                       "(x * [p, q, p])[g] + [p, q, 2][g] * t",
                                       "(transpose(W) @ transpose(B))[1]"}) {
      for (const std::string noise : {"q", "q + p * t ^ 2"}) {
        expect_exact(
            "p ~ normal(1, 2); q ~ gamma(2, 2); x[3] ~ normal([0.2, p, -1], 0.7); W[3, 2] ~ normal(0.1, [q, 1.9])\n"
            "observe y ~ normal(" +
                location + ", " + noise + ")",
            data, "x, W", {0.8, 0.6});
      }
    }
  }
}

TEST_F(Collapse, EveryKindOfPriorAndNoiseMatchesTheOracle) {
  Draws draws(2);
  Numbers gaps = draws.normals(12);
  gaps[1] = gaps[4] = gaps[5] = gaps[6] = gaps[7] = NAN;
  const Data data{{"y", draws.normals(12)}, {"t", ramp(12, 0, 0.3)}, {"Y", Tensor({3, 4}, gaps)}};
  for (const std::string model :
       {"a ~ flat(); x[12] ~ normal(a, p); observe y ~ normal(x, q)",
        "a ~ normal(1, 3); x[12] ~ ar1(a, 2, p, q); observe y ~ normal(x + a * t, 0.5)",
        "a ~ flat(); x[2] ~ multi_normal([a, 0], [[2, p], [p, 1]]); observe y ~ multi_normal(x[0] + x[1] * t, "
        "exp(-abs(t[:, None] - t) / q) + 0.1 * eye(12))",
        "a ~ normal(0, 2); x[12] ~ flat(); constrain c: x[2:] - 2 * x[1:11] + x[:10] ~ normal(a, p); observe y ~ "
        "normal(x, q)",
        "a ~ normal(0, 2); x[3, 4] ~ multi_normal_cholesky(a, eye(4) + p * transpose(cumsum(eye(4)))); observe Y ~ "
        "normal(x, q) where isfinite(Y)",
        "a ~ normal(0, 2); x[4] ~ normal(0, p); observe Y ~ multi_normal(x + a, q * eye(4) + 0.3) where isfinite(Y)",
        "a ~ normal(p, 2); x[2] ~ normal(0, 3); observe y ~ ar1(a + x[0], q, p, 1); observe t ~ student_t(3, p, q)",
        "a ~ normal(p, q); x[0] ~ normal(0, 1)",
        "a ~ normal(0, 2); x[12] ~ multi_normal(0, exp(-(t[:, None] - t) ^ 2 / p) + 0.2 * eye(12)); observe y ~ "
        "normal(x + a, q)"}) {
    expect_exact("p ~ normal(1, 2); q ~ gamma(2, 2); " + model, data, "a, x", {0.8, 0.6});
  }
}

TEST_F(Collapse, TheWorkloadsMatchTheOracleOnEveryTarget) {
  on_each_target([&] {
    for (const Workload& work : {scaled(150, 9), reweighted(300, 17), moving_basis(140, 8), grouped(90, 14),
                                 slopes(120, 11), crossed(200, 9), drifting(40, 1), tracking(15, 3)}) {
      expect_exact(work.model, work.data, work.block, work.point);
    }
  });
}

TEST_F(Collapse, ReproducesTheRemlCriterionOfLme4) {
  const Graph graph = api.graph(kSleepstudyModel, sleepstudy());
  const Data at{
      {"sigma", 25.5918158926241}, {"tau", Numbers{24.7404476166998, 5.9221332595791}}, {"rho", 0.0655513428535}};
  expect_close(-2 * api.get(bsm_marginal_log_density, graph, "beta, u", api.values(at)), 1743.62827196, 1e-11);
  const Graph reduced = api.make(bsm_graph_destroy, bsm_collapse_graph, graph, "u, beta", "rho, sigma, tau");
  const std::string evidence =
      api.text(bsm_graph_node_name, reduced, api.get<int64_t>(bsm_graph_node_count, reduced) - 1);
  EXPECT_EQ(api.text(bsm_evidence_exact_names, reduced, evidence.c_str()), "beta, u");
  EXPECT_EQ(api.text(bsm_evidence_over, reduced, evidence.c_str()), "sigma, tau, rho");
  expect_close(-2 * api.get(bsm_graph_node_log_density, reduced, evidence.c_str(), api.values(at)), 1743.62827196,
               1e-11);
  expect_gradient(api, reduced, {25, 24, 6, 0.1});
  expect_refusal([&] { api.make(bsm_graph_destroy, bsm_collapse_graph, graph, "u, beta", "rho, sigma"); },
                 BSM_GRAPH_ERROR, "witness", {"tau"});
}

TEST_F(Collapse, AReducedGraphReducesAgain) {
  const Graph graph = api.graph(
      "top ~ normal(1, 2); u ~ normal(top, 3); w ~ normal(0, 2); observe y ~ normal(u, 6); observe z ~ normal(w, 1)",
      {{"y", 4}, {"z", 1}});
  EXPECT_EQ(api.text(bsm_observed_descendants, graph, "top"), "");
  EXPECT_EQ(api.text(bsm_observed_descendants, graph, "w, u"), "y, z");
  const double of_z = log_normal(1, 0, std::sqrt(5));
  const Graph without_top = api.collapse(graph, "top, w");
  expect_close(api.log_joint(without_top, {{"u", 2}}), log_normal(2, 1, std::sqrt(13)) + log_normal(4, 2, 6) + of_z);
  expect_close(api.log_joint(api.collapse(without_top, "u")), log_normal(4, 1, 7) + of_z);
  expect_close(api.get(bsm_marginal_log_density, without_top, "u", api.values()), log_normal(4, 1, 7));
  const Graph again = api.make(bsm_graph_destroy, bsm_graph_with_data, api.collapse(without_top, "u"),
                               api.values({{"y", 9}, {"z", 1}}));
  expect_close(api.log_joint(again), log_normal(9, 1, 7) + of_z);
}

TEST_F(Collapse, KeepsTheDigitsThatNormalEquationsLose) {
  const Graph far = api.graph("a ~ flat(); b ~ flat(); observe y ~ normal(a + b * t, 1)",
                              {{"t", ramp(3, 1e6)}, {"y", Numbers{1, 2, 4}}});
  expect_close(api.log_joint(api.collapse(far, "a, b")), -std::log(2 * kPi * 6) / 2 - 1.0 / 12, 1e-9);
  const Graph pinned = api.graph("x ~ normal(0.7, 1e-11); observe y ~ normal(x, 2)", {{"y", Numbers(400, 1.5)}});
  expect_close(api.log_joint(api.collapse(pinned, "x")), 400 * log_normal(1.5, 0.7, 2), 1e-13);
}

TEST_F(Collapse, RefusesWhatIsNotLinearGaussian) {
  const auto refuses = [&](const std::string& density, const std::string& reason, const std::string& word) {
    const Graph graph = api.graph("a ~ normal(0, 1); b ~ normal(0, 1); " + density, {{"flux", 1}});
    expect_refusal([&] { api.collapse(graph, "a, b"); }, BSM_STRUCTURE_ERROR, reason, {"flux", word});
  };
  for (const std::string operation : {"a * b", "a ^ 2", "1 / a", "abs(a)", "max(a, -1e6)", "a > 0", "[1, 2][a]"})
    refuses("observe flux ~ normal(b + 1e-14 * (" + operation + "), 1)", "not_affine", operation);
  refuses("observe flux ~ normal(a, exp(b))", "noise_depends_on_block", "exp(b)");
  refuses("observe flux ~ cauchy(a, 1)", "not_gaussian", "cauchy");
  refuses("factor flux = -a ^ 2", "not_gaussian", "constrain");
  const Graph graph = api.graph("a ~ flat(); m = a");
  expect_refusal([&] { api.collapse(graph, " "); }, BSM_GRAPH_ERROR, "empty_block");
  expect_refusal([&] { api.collapse(graph, "a, a"); }, BSM_GRAPH_ERROR, "repeated_name");
  expect_refusal([&] { api.collapse(graph, "m"); }, BSM_GRAPH_ERROR, "not_latent");
}

TEST_F(Collapse, TellsDivergenceEverywhereFromDivergenceAtAPoint) {
  const Data data{{"t", ramp(30, 6550)}, {"y", ramp(30)}};
  for (const std::string location :
       {"a", "a + 3 * p * b", "a * exp(-p * t) + b * exp(-p * t)", "a + b * sin(p * (0 * t + 1))"}) {
    const Graph graph =
        api.graph("p ~ half_normal(1); a ~ flat(); b ~ flat(); observe y ~ normal(" + location + ", p)", data);
    expect_refusal([&] { api.collapse(graph, "a, b"); }, BSM_STRUCTURE_ERROR, "unconstrained",
                   {"nothing constrains b"});
  }
  const Graph line = api.collapse(
      api.graph("p ~ flat(); a ~ flat(); b ~ flat(); observe y ~ normal(a + b * exp(-(t - p) ^ 2), 1)", data), "a, b");
  expect_gradient(api, line, {6563.2});
  expect_refusal([&] { value_at(api, line, {0}); }, BSM_DOMAIN_ERROR, "unconstrained", {"b"});
  const Graph units =
      api.graph("tau ~ flat(); top ~ flat(); u[30] ~ normal(top, tau); observe y ~ normal(u, 1e10)", data);
  EXPECT_TRUE(std::isfinite(value_at(api, api.collapse(units, "top, u"), {1e10})));
}

}  // namespace
}  // namespace harness
