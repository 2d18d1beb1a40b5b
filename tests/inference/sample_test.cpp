#include <cmath>
#include <fstream>

#include "harness/expect.h"
#include "inference/summary.h"

namespace harness {
namespace {

constexpr const char* kSchools =
    "mu ~ normal(0, 5); tau ~ half_cauchy(5); theta[8] ~ normal(mu, tau); observe y ~ normal(theta, err)";

// Rubin (1981).
Data schools() {
  return {{"y", Numbers{28, 8, -3, 7, -1, 1, 18, 12}}, {"err", Numbers{15, 10, 16, 11, 9, 11, 10, 18}}};
}

class Sampling : public Fixture {
 protected:
  using Posterior = Owned<bsm_posterior>;

  Posterior infer(const std::string& model, const Data& data = {}) {
    return api.make(bsm_posterior_destroy, bsm_infer, model.c_str(), api.values(data), 1);
  }
  Posterior sample(const Graph& graph, const char* names = nullptr) {
    return api.make(bsm_posterior_destroy, bsm_sample, graph, nullptr, names, 1);
  }
  void set(const char* option, double value) { api.call(bsm_context_set_option, option, value); }
  Numbers summary(const Posterior& posterior, const char* name, const char* statistic, int64_t size = 1) {
    Numbers out(size);
    api.call(bsm_posterior_summary, posterior, name, statistic, out.data(), size, BSM_ROW_MAJOR);
    return out;
  }
  Numbers draws(const Posterior& posterior, const char* name, int64_t size = 1) {
    Numbers out(size * api.get<int64_t>(bsm_posterior_draw_count, posterior, BSM_ALL_CHAINS));
    api.call(bsm_posterior_draws, posterior, name, BSM_ALL_CHAINS, out.data(), std::ssize(out), BSM_ROW_MAJOR);
    return out;
  }
  bool converged(const Posterior& posterior) {
    int32_t answer = 0;
    api.call(bsm_posterior_diagnostics, posterior, &answer, nullptr, nullptr);
    return answer == 1;
  }
  // Within 4.5 standard errors.
  void expect_moments(const Posterior& posterior, const char* name, const Numbers& means, const Numbers& deviations) {
    const int64_t size = std::ssize(means);
    const Numbers effective = summary(posterior, name, "ess_bulk", size);
    for (int64_t i = 0; i < size; ++i) {
      const double error = 4.5 * deviations[i] / std::sqrt(effective[i]);
      EXPECT_NEAR(summary(posterior, name, "mean", size)[i], means[i], error + 1e-12) << name << i;
      EXPECT_NEAR(summary(posterior, name, "sd", size)[i], deviations[i], 1.5 * error + 1e-12) << name << i;
    }
  }
};

TEST_F(Sampling, EightSchoolsMatchesQuadratureWithoutDivergences) {
  const Data data = schools();
  Numbers sums(5);  // of 1, tau, tau^2, theta[0] and theta[0]^2
  for (const double tau : ramp(3000, 0.025, 0.05)) {
    Quadratic given(9);
    given.add_row({{8, 1}}, 0, 5);
    for (int64_t j = 0; j < 8; ++j) {
      given.add_row({{j, 1}, {8, -1}}, 0, tau);
      given.add_row({{j, 1}}, data.at("y").numbers[j], data.at("err").numbers[j]);
    }
    const double first = given.mean()[0];
    const Numbers powers{1, tau, tau * tau, first, first * first + given.covariance()[0]};
    for (size_t i = 0; i < 5; ++i) sums[i] += powers[i] * std::exp(given.log_integral()) / (25 + tau * tau);
  }
  const Posterior posterior = infer(std::string(kSchools) + "; first = theta[0]", data);
  EXPECT_TRUE(converged(posterior)) << api.text(bsm_posterior_table, posterior, "tau");
  EXPECT_EQ(summary(posterior, "divergent__", "mean")[0], 0);
  for (const auto& [name, at] : {std::pair("tau", 1), std::pair("first", 3)}) {
    const double mean = sums[at] / sums[0];
    expect_moments(posterior, name, {mean}, {std::sqrt(sums[at + 1] / sums[0] - mean * mean)});
  }
}

TEST_F(Sampling, NutsFindsKnownMomentsWithEitherMetric) {
  const Graph graph = api.graph(
      "x[2] ~ multi_normal([1e3, -1e-3], [[1e4, 0.9], [0.9, 1e-4]]); g ~ gamma(9, 2); w[3] ~ dirichlet([2, 3, 5])");
  for (const double dense : {0, 1}) {
    set("dense_metric", dense);
    const Posterior posterior = sample(graph);
    EXPECT_TRUE(converged(posterior));
    expect_moments(posterior, "x", {1e3, -1e-3}, {100, 0.01});
    expect_moments(posterior, "g", {4.5}, {1.5});
    expect_moments(posterior, "w", {0.2, 0.3, 0.5}, {std::sqrt(0.16 / 11), std::sqrt(0.21 / 11), std::sqrt(0.25 / 11)});
  }
}

TEST_F(Sampling, ADomainErrorIsARejection) {
  expect_moments(sample(api.graph("x ~ normal(0, 1); factor f = 0 * sqrt(x)")), "x", {std::sqrt(2 / kPi)},
                 {std::sqrt(1 - 2 / kPi)});
}

TEST_F(Sampling, WhatWasTakenOutIsRecoveredExactly) {
  const Posterior posterior = infer(
      "z ~ bernoulli(0.3); x ~ normal(3 * z, 1); observe y ~ normal(x, 1) where isfinite(y)", {{"y", Numbers{2, NAN}}});
  const double odds = 0.3 / 0.7 * std::exp(log_normal(2, 3, std::sqrt(2)) - log_normal(2, 0, std::sqrt(2)));
  const double p = odds / (1 + odds);
  const double variance = 0.5 + 2.25 * p * (1 - p);
  EXPECT_EQ(api.text(bsm_posterior_names, posterior), "z, x, y");
  expect_moments(posterior, "z", {p}, {std::sqrt(p * (1 - p))});
  expect_moments(posterior, "x", {1 + 1.5 * p}, {std::sqrt(variance)});
  expect_moments(posterior, "y", {2, 1 + 1.5 * p}, {0, std::sqrt(variance + 1)});
}

TEST_F(Sampling, MaskedDataIsDrawnFromItsFamily) {
  struct Case {
    std::string family;
    double mean, variance;  // of the last element
    Tensor data = NAN;
  };
  const double ratio = std::cyl_bessel_i(1, 3.0) / std::cyl_bessel_i(0, 3.0);
  for (const Case& each :
       std::vector<Case>{{"student_t(9, 1, 2)", 1, 36.0 / 7},
                         {"lognormal(0, 0.2)", std::exp(0.02), std::exp(0.08) - std::exp(0.04)},
                         {"exponential(2)", 0.5, 0.25},
                         {"half_normal(2)", std::sqrt(8 / kPi), 4 - 8 / kPi},
                         {"gamma(3, 2)", 1.5, 0.75},
                         {"inv_gamma(12, 11)", 1, 0.1},
                         {"uniform(1, 4)", 2.5, 0.75},
                         {"beta(2, 3)", 0.4, 0.04},
                         {"bernoulli(0.3)", 0.3, 0.21},
                         {"binomial(40, 0.3)", 12, 8.4},
                         {"categorical([0.2, 0, 0.8])", 1.6, 0.64},
                         {"poisson(30)", 30, 30},
                         {"multi_normal(1, [[4, 2], [2, 2]])", 2, 1, Numbers{3, NAN}},
                         {"multi_normal_cholesky(1, [[2, 0], [1, 1]])", 1, 2, Numbers(2, NAN)},
                         {"ar1(4, 2, 0.5, 1)", 2, 2, Numbers(2, NAN)},
                         {"markov([1, 0], [[0.3, 0.7], [0, 1]])", 0.7, 0.21, Numbers(2, NAN)},
                         {"dirichlet([3, 2])", 0.4, 0.04, Numbers(2, NAN)},
                         {"lkj_cholesky(1)", kPi / 4, 2.0 / 3 - kPi * kPi / 16, Tensor({2, 2}, Numbers(4, NAN))},
                         {"von_mises(0, 3)", ratio, 1 - ratio / 3 - ratio * ratio}}) {
    const Numbers all = draws(infer("observe y ~ " + each.family + " where isfinite(y)", {{"y", each.data}}), "y",
                              std::ssize(each.data.numbers));
    bsm::Series last(1);
    for (size_t at = each.data.numbers.size() - 1; at < all.size(); at += each.data.numbers.size())
      last[0].push_back(each.family[0] == 'v' ? std::cos(all[at]) : all[at]);
    EXPECT_NEAR(bsm::mean_of(last), each.mean, 4.5 * std::sqrt(each.variance / 4000)) << each.family;
    EXPECT_NEAR(bsm::deviation_of(last) / std::sqrt(each.variance), 1, 0.1) << each.family;
  }
}

TEST_F(Sampling, OneSeedGivesOneResultOnAnyThreads) {
  set("draws", 50);
  set("threads", 1);
  const Numbers alone = draws(infer(kSchools, schools()), "theta", 8);
  set("threads", 3);
  EXPECT_EQ(draws(infer(kSchools, schools()), "theta", 8), alone);
}

TEST_F(Sampling, ACancelledRunKeepsItsDraws) {
  set("threads", 1);
  api.call(
      bsm_context_set_progress, +[](void*, double fraction) { return fraction >= 0.4 ? 1 : 0; }, nullptr);
  const Posterior posterior = infer(kSchools, schools());
  EXPECT_EQ(api.get<int64_t>(bsm_posterior_draw_count, posterior, BSM_ALL_CHAINS), 1200);
  EXPECT_FALSE(converged(posterior));
  expect_mentions(api.text(bsm_posterior_table, posterior, nullptr), {"theta[7]", "cancelled"});
}

TEST_F(Sampling, ARunThatHasNotConvergedSaysSo) {
  const Posterior funnel = sample(api.graph(kSchools, schools()), "");
  EXPECT_FALSE(converged(funnel));
  expect_mentions(api.text(bsm_posterior_table, funnel, "tau"), {"Not converged", "diverged"});
  expect_refusal([&] { sample(api.graph("s ~ half_normal(1); x ~ normal(0, -s)")); }, BSM_DOMAIN_ERROR,
                 "invalid_parameter", {"start", "'x'"});
}

TEST_F(Sampling, StanCsvIsColumnMajorFromOne) {
  set("draws", 1);
  const Posterior posterior = sample(api.graph("x[2, 2] ~ normal(0, 1); m = 0 * x + [[1, 2], [3, 4.5]]"));
  const std::string path = testing::TempDir() + "bayesmith-" + std::to_string(getpid()) + ".csv";
  api.call(bsm_posterior_write_csv, posterior, 3, path.c_str());
  std::ifstream file(path);
  expect_mentions(std::string(std::istreambuf_iterator<char>(file), {}),
                  {"\nlp__,accept_stat__,", ",m.1.1,m.2.1,m.1.2,m.2.2\n", ",1,3,2,4.5\n"});
  std::remove(path.c_str());
  expect_refusal([&] { api.call(bsm_posterior_write_csv, posterior, 0, (path + "/none").c_str()); }, BSM_IO_ERROR,
                 "io");
}

// The expected values are ArviZ 0.22's, on the same draws.
TEST(Summaries, AgreeWithArviz) {
  struct Case {
    double memory, shift, r_hat, bulk, tail;
  };
  for (const Case& each : {Case{0, 0, 0.998538895623, 593.518834097, 595.986337438},
                           {0.9, 0, 1.08553684432, 35.067611767, 175.153722144},
                           {-0.6, 0, 1.00080306904, 1666.89075023, 683.892548917},
                           {0.5, 2, 2.0985878661, 4.1094828151, 35.6994480087}}) {
    bsm::Series series(3);
    for (int chain = 0; chain < 3; ++chain) {
      double x = 0;
      for (int t = 0; t < 201; ++t)
        series[chain].push_back(each.shift * chain + (x = each.memory * x + std::sin(t * t + 7.0 * chain * t)));
    }
    expect_close({bsm::r_hat(series), bsm::bulk_size(series), bsm::tail_size(series)},
                 {each.r_hat, each.bulk, each.tail}, 1e-9);
  }
}

}  // namespace
}  // namespace harness
