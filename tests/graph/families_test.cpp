#include <cmath>

#include "harness/expect.h"

namespace harness {
namespace {

using Families = Fixture;

struct Case {
  std::string family;
  Tensor value;
  double log_density;  // at a = 0.6 and b = 1.3
};

// The continuous ones come first.
constexpr int64_t kContinuous = 17;

std::vector<Case> cases() {
  const double a = 0.6;
  const double b = 1.3;
  const double x = 0.4;
  const auto log_beta = [](double p, double q) { return std::lgamma(p) + std::lgamma(q) - std::lgamma(p + q); };
  const double pair = log_normal(0.3, a, b) + log_normal(-1, 1 + a * (0.3 - a) / b, 2);
  return {
      {"normal(a, b)", x, log_normal(x, a, b)},
      {"student_t(3 + b, a, b)", x,
       -log_beta(0.5, 2.15) - std::log(b * std::sqrt(4.3)) - 2.65 * std::log1p(0.04 / (b * b * 4.3))},
      {"student_t(1e12 * b, a, b)", x, log_normal(x, a, b)},
      {"cauchy(a, b)", x, std::log(b / (kPi * (b * b + 0.04)))},
      {"lognormal(a, b)", x, log_normal(std::log(x), a, b) - std::log(x)},
      {"half_normal(b)", x, log_normal(x, 0, b) + std::log(2)},
      {"half_cauchy(b)", x, std::log(2 * b / (kPi * (b * b + x * x)))},
      {"exponential(b)", x, std::log(b) - b * x},
      {"gamma(1 + a, b)", x, std::log(std::pow(b, 1.6) * std::pow(x, a) * std::exp(-b * x) / std::tgamma(1.6))},
      {"inv_gamma(1 + a, b)", x, std::log(std::pow(b, 1.6) * std::pow(x, -2.6) * std::exp(-b / x) / std::tgamma(1.6))},
      {"uniform(-b, 2 + a)", x, -std::log(3.9)},
      {"beta(1 + a, b)", x, a * std::log(x) + 0.3 * std::log(0.6) - log_beta(1.6, b)},
      {"von_mises(a, 4 * b)", x, 5.2 * std::cos(0.2) - std::log(2 * kPi * std::cyl_bessel_i(0, 5.2))},
      {"von_mises(a, 400 * b)", x, 520 * std::cos(0.2) - std::log(2 * kPi * std::cyl_bessel_i(0, 520.0))},
      {"multi_normal([a, 1], [[b * b, a * b], [a * b, a * a + 4]])", Numbers{0.3, -1}, pair},
      {"multi_normal_cholesky([a, 1], [[b, 0], [a, 2]])", Numbers{0.3, -1}, pair},
      {"ar1(a, b, [a, 0.5], [2, b])", Numbers{0.3, -1, 2},
       log_normal(0.3, a, b) + log_normal(-1, 0.18, 2) + log_normal(2, -0.5, b)},
      {"dirichlet([b, 1 + a, 2])", Numbers{0.2, 0.3, 0.5},
       0.3 * std::log(0.2) + a * std::log(0.3) + std::log(0.5) - log_beta(b, 1.6) - log_beta(2.9, 2)},
      {"lkj_cholesky(a + b)", Tensor({2, 2}, {1, 0, 0.6, 0.8}), 0.9 * std::log(0.64) - log_beta(0.5, 1.9)},
      {"bernoulli(a / b)", Numbers{1, 0}, std::log(a / b * (1 - a / b))},
      {"binomial(5, a / b)", 2, std::log(10 * std::pow(a / b, 2) * std::pow(1 - a / b, 3))},
      {"categorical(softmax([a, b, 0]))", Numbers{2, 0, 1, 1}, a + 2 * b - 4 * std::log(std::exp(a) + std::exp(b) + 1)},
      {"markov([a, 1 - a], [[1 / b, 1 - 1 / b], [a, 1 - a]])", Numbers{1, 0, 0, 1},
       std::log(0.4 * a / b * (1 - 1 / b))},
      {"poisson(a * b)", 3, std::log(std::pow(0.78, 3) * std::exp(-0.78) / 6)},
  };
}

TEST_F(Families, HaveTheirDensitiesAndGradients) {
  int64_t seen = 0;
  for (const Case& each : cases()) {
    SCOPED_TRACE(each.family);
    const Graph observed = api.graph("a ~ flat(); b ~ flat(); observe x ~ " + each.family, {{"x", each.value}});
    expect_close(value_at(api, observed, {0.6, 1.3}), each.log_density, 1e-11);
    expect_gradient(api, observed, {0.6, 1.3});
    std::string shape;
    for (const int64_t size : each.value.shape) shape += std::to_string(size) + ",";
    const Graph latent = api.graph("a ~ flat(); b ~ flat(); x[" + shape + "] ~ " + each.family);
    const Numbers theta = concatenated({{0.6, 1.3}, each.value.numbers});
    expect_close(value_at(api, latent, theta), each.log_density, 1e-11);
    if (seen++ < kContinuous) expect_gradient(api, latent, theta);
    if (seen > kContinuous + 2) continue;
    const Numbers free = api.numbers(api.get<int64_t>(bsm_graph_size, latent, BSM_UNCONSTRAINED_SPACE),
                                     bsm_graph_unconstrain, latent, theta.data(), std::ssize(theta));
    expect_close(api.numbers(std::ssize(theta), bsm_graph_constrain, latent, free.data(), std::ssize(free)), theta);
    expect_gradient(api, latent, free, BSM_UNCONSTRAINED_SPACE);
  }
}

// That tests each normaliser and each Jacobian at once.
TEST_F(Families, IntegrateToOneInUnconstrainedSpace) {
  for (const std::string model :
       {"x ~ half_normal(2)", "x ~ gamma(3, 2)", "x ~ inv_gamma(3, 2)", "x ~ beta(3, 4)", "x ~ von_mises(2, 3)",
        "a ~ beta(3, 3); x ~ uniform(-a, 2 * a)", "x[3] ~ dirichlet([2, 3, 4])", "x[3, 3] ~ lkj_cholesky(2.5)"}) {
    const Graph graph = api.graph(model);
    const auto evaluator = api.evaluator(graph, BSM_UNCONSTRAINED_SPACE);
    const auto size = api.get<int64_t>(bsm_graph_size, graph, BSM_UNCONSTRAINED_SPACE);
    const int64_t points = size == 3 ? 35 : size == 2 ? 121 : 801;
    const double step = size == 3 ? 0.25 : size == 2 ? 0.35 : 0.05;
    double total = 0;
    for (int64_t cell = 0; cell < std::llround(std::pow(points, size)); ++cell) {
      Numbers theta;
      for (int64_t rest = cell; std::ssize(theta) < size; rest /= points)
        theta.push_back(step * (static_cast<double>(rest % points) - static_cast<double>(points - 1) / 2));
      total += std::exp(api.evaluate(evaluator, theta).value) * std::pow(step, size);
    }
    EXPECT_NEAR(total, 1, 1e-7) << model;
  }
}

TEST_F(Families, EdgesOfSupportsAndDomains) {
  EXPECT_EQ(api.log_joint(api.graph("s ~ half_normal(1); x ~ normal(0, s)"), {{"s", -1}, {"x", 0}}), -INFINITY);
  EXPECT_EQ(api.log_joint(api.graph("z ~ bernoulli(0.5); x ~ normal([1, 2][z], 1)"), {{"z", 2}, {"x", 0}}), -INFINITY);
  EXPECT_EQ(api.log_joint(api.graph("h ~ flat(); observe y ~ uniform(0, h)", {{"y", 2}}), {{"h", 1}}), -INFINITY);
  const Graph certain =
      api.graph("p ~ flat(); observe y ~ binomial(3, p); observe z ~ poisson(p)", {{"y", 0}, {"z", 0}});
  EXPECT_EQ(api.evaluate(api.evaluator(certain), {0}).gradient, Numbers{-4});
  expect_close(api.log_joint(api.graph("x ~ flat(); observe y ~ bernoulli(logistic(x))", {{"y", 0}}), {{"x", 800}}),
               -800);
  const auto refuses = [&](const std::string& density, double s, const std::string& reason, const std::string& word) {
    const Graph graph = api.graph("s ~ flat(); observe flux ~ " + density, {{"flux", Numbers{1, 0}}});
    expect_refusal([&] { api.log_joint(graph, {{"s", s}}); }, BSM_DOMAIN_ERROR, reason, {"flux", word});
  };
  refuses("normal(0, s)", 0, "invalid_parameter", "scale");
  refuses("categorical([s, 0.5])", 0.6, "invalid_parameter", "sum to 1");
  refuses("multi_normal(0, [[1, s], [0, 1]])", 0.1, "invalid_parameter", "symmetric");
  refuses("multi_normal_cholesky(0, [[1, s], [0, 1]])", 0.1, "invalid_parameter", "above its diagonal");
  refuses("normal(solve(s * eye(2), [1, 1]), 1)", 0, "invalid_parameter", "singular");
  refuses("normal(log(s), 1)", -1, "not_finite", "not a number");
}

TEST_F(Families, WhatAMaskRemovesMayHoldAnything) {
  const std::string model = "b[2] ~ normal(0, 2); s ~ gamma(2, 1); observe y ~ normal(X @ b + b[g], s * err)";
  const Graph masked = api.graph(model + " where isfinite(y)", {{"y", Numbers{1, NAN, 3}},
                                                                {"g", Numbers{0, -1, 1}},
                                                                {"err", Numbers{1, -1, 2}},
                                                                {"X", Tensor({3, 2}, {1, 2, NAN, INFINITY, 3, 5})}});
  const Graph clean = api.graph(
      model, {{"y", Numbers{1, 3}}, {"g", Numbers{0, 1}}, {"err", Numbers{1, 2}}, {"X", Tensor({2, 2}, {1, 2, 3, 5})}});
  expect_close(value_at(api, masked, {0.1, 0.2, 0.7}), value_at(api, clean, {0.1, 0.2, 0.7}));
  expect_gradient(api, masked, {0.1, 0.2, 0.7});
  expect_close(value_at(api, api.collapse(masked, "b"), {0.7}), value_at(api, api.collapse(clean, "b"), {0.7}));
  expect_gradient(api, api.collapse(masked, "b"), {0.7});
}

TEST_F(Families, AMaskedElementOfAVectorIsIntegratedOut) {
  const Data data{{"y", Tensor({3, 2}, {NAN, 0.5, NAN, NAN, 1, NAN})}};
  for (const std::string family :
       {"multi_normal(s, [[s * s, 0.6 * s], [0.6 * s, 1]])", "multi_normal_cholesky(s, [[s, 0], [0.6, 0.8]])"}) {
    const Graph graph = api.graph("s ~ flat(); observe y ~ " + family + " where isfinite(y)", data);
    expect_close(value_at(api, graph, {1.4}), log_normal(0.5, 1.4, 1) + log_normal(1, 1.4, 1.4));
    expect_gradient(api, graph, {1.4});
  }
}

}  // namespace
}  // namespace harness
