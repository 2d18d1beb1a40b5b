#include <cfloat>
#include <cmath>

#include "harness/expect.h"

namespace harness {
namespace {

using Functions = Fixture;

TEST_F(Functions, MatchTheCLibraryOverTheWholeRange) {
  Draws draws(1);
  Numbers x = concatenated({draws.normals(999),
                            draws.uniforms(999, -760, 720),
                            draws.normals(99, 0, 1e-9),
                            draws.normals(99, 0, 1e6),
                            {0, -0.0, 1, -1, 1e-310, 1e300, -1e300, INFINITY, -INFINITY, NAN, 709.7, -745, 1000}});
  const std::vector<std::pair<std::string, double (*)(double)>> functions{
      {"exp", std::exp},
      {"log", std::log},
      {"log1p", std::log1p},
      {"expm1", std::expm1},
      {"log10", std::log10},
      {"sqrt", std::sqrt},
      {"abs", std::fabs},
      {"floor", std::floor},
      {"sin", std::sin},
      {"cos", std::cos},
      {"tanh", std::tanh},
      {"lgamma", std::lgamma},
      {"logistic",
       [](double value) { return static_cast<double>(1 / (1 + std::exp(-static_cast<long double>(value)))); }}};
  on_each_target([&] {
    for (const auto& [name, function] : functions) {
      const Numbers got = api.node(api.graph("y = " + name + "(x)", {{"x", x}}), "y").numbers;
      for (size_t i = 0; i < x.size(); ++i) {
        const double wanted = function(x[i]);
        if (got[i] == wanted || (std::isnan(wanted) && std::isnan(got[i]))) continue;
        const double floor = name == "sin" || name == "cos" ? 1e-3 : DBL_MIN;
        ASSERT_NEAR(got[i], wanted, 5 * DBL_EPSILON * std::max(std::abs(wanted), floor)) << name << " of " << x[i];
      }
    }
  });
}

TEST_F(Functions, EveryOperationHasItsGradient) {
  Draws draws(2);
  const Data data{{"M", draws.matrix(3, 2)},
                  {"v", Numbers{-0.5, 0.6, 0.3}},
                  {"i", Numbers{2, 0, 0, 1}},
                  {"T", Tensor({2, 3, 3}, draws.normals(18))}};
  const Numbers theta = concatenated({{0.7, 0.4, -1.1, 0.9}, draws.normals(6)});
  for (const std::string expression : {"-s ^ 2 + 2 ^ -s - w / s / 2",
                                       "s ^ w + w ^ 3 + s ^ 1.7 + w ^ -2",
                                       "exp(w) + log(s) + log1p(s) + expm1(w) + log10(s)",
                                       "sqrt(s) * abs(w) + sin(w) - cos(w) * tanh(w) + logistic(w)",
                                       "min(w, s) - max(w, v) + where(v > 0, w, s)",
                                       "atan2(w, s) + lgamma(s + w ^ 2) + floor(v) * s",
                                       "w @ M + W[1]",
                                       "W @ transpose(M) @ v",
                                       "w @ w",
                                       "T @ W",
                                       "T @ w",
                                       "w @ T",
                                       "W[i, 0] * w[i]",
                                       "sum(W, 0) * sum(W) + sum(M * W, 1)[2]",
                                       "softmax(W * s)",
                                       "diag(w) @ W",
                                       "cumsum(concat(s, w[1:], w[:2]))",
                                       "cholesky(transpose(W) @ W + diag([s, 1]))",
                                       "[[s, 1], [w[0], -2]] @ W[2]",
                                       "solve(W @ transpose(W) + eye(3), w)",
                                       "solve(T + 4 * s * eye(3), W)",
                                       "w[:, None, None] * W / (2 + w[:, None] ^ 2)",
                                       "concat(W, s, w[:, None])",
                                       "log(logistic(9 * w))",
                                       "log(1 - logistic(w))",
                                       "reshape(W, -1)[::2] * w",
                                       "sum(T * w[:, None], 1)",
                                       "sum(T * w, 0)"}) {
    SCOPED_TRACE(expression);
    const Graph graph =
        api.graph("s ~ flat(); w[3] ~ flat(); W[3, 2] ~ flat(); factor f = sin(0.3 + (" + expression + "))", data);
    on_each_target([&] { expect_gradient(api, graph, theta); });
  }
}

TEST_F(Functions, LongArraysAgreeWithAPlainLoop) {
  Draws draws(3);
  for (const auto& [rows, columns] : {std::pair<int64_t, int64_t>(700, 3), {41, 300}, {3, 1500}, {9000, 2}}) {
    const Numbers t = draws.normals(rows);
    const Numbers c = draws.normals(columns);
    const Graph graph =
        api.graph("w ~ flat(); c[k] ~ flat(); t[n] ~ flat(); factor f = exp(-((t[:, None] - c) / w) ^ 2)",
                  {{"k", static_cast<double>(columns)}, {"n", static_cast<double>(rows)}});
    double value = 0;
    Numbers slopes(1 + columns + rows);
    for (int64_t at = 0; at < rows * columns; ++at) {
      const double z = (t[at / columns] - c[at % columns]) / 1.3;
      value += std::exp(-z * z);
      const double slope = 2 * z * std::exp(-z * z) / 1.3;
      slopes[0] += slope * z;
      slopes[1 + at % columns] += slope;
      slopes[1 + columns + at / columns] -= slope;
    }
    on_each_target([&] {
      const Evaluation found = api.evaluate(api.evaluator(graph), concatenated({{1.3}, c, t}));
      expect_close(found.value, value);
      expect_close(found.gradient, slopes);
    });
  }
}

TEST_F(Functions, KinksAndUntakenBranchesPassNothingBack) {
  const Graph kinks = api.graph("x[3] ~ flat(); factor f = abs(x[0]) + sqrt(x[1]) + x[2] ^ 0.3");
  EXPECT_EQ(api.evaluate(api.evaluator(kinks), {0, 0, 0}).gradient, Numbers(3));
  const Graph branch = api.graph("s ~ flat(); factor f = where(t > 0, log(t * s) / t, s)", {{"t", Numbers{-1, 0, 2}}});
  expect_close(api.evaluate(api.evaluator(branch), {4}).gradient, {2.125});
}

}  // namespace
}  // namespace harness
