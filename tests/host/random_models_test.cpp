// Seeded models from a small grammar: every transform keeps the density, and every gradient matches differences.
#include <cmath>

#include "harness/expect.h"

namespace harness {
namespace {

// Every expression has `rows` elements or one.
class Grammar {
 public:
  explicit Grammar(Draws& draws) : draws_(draws) {}

  std::string free(int depth) {
    if (depth == 0) return pick({"p[0]", "p[1]", "t", "0.7", "p[g > 0]", "z", "(B[:, :2] @ p)", "[0.4, p[0]][z]"});
    return expand(pick({"(F + F)", "(F * F)", "sin(F)", "where(t > 0, F, F)", "(F / (2 + cos(F)))", "(F - F)"}), depth);
  }
  std::string affine(int depth) {
    if (depth == 0)
      return pick({"(B @ x)", "x[g]", "x[1]", "u[h]", "sum(u) / 3", "(u[1:] - u[:9])[h > 4]", "cumsum(x)[g]", "x[z]"});
    return expand(pick({"(A + A)", "(A - F)", "(F * A)", "(A / (2 + sin(F)))", "-A", "where(t > 0.3, A, A)",
                        "(A + 0 * t)[h]", "(A + A * t)"}),
                  depth);
  }
  std::string noise() {
    return pick({"0.8", "exp(p[1])", "1 + 0.3 * z", "1.5 + sin(" + free(1) + ")", "exp(p[0]) * (1 + t ^ 2)"});
  }
  std::string pick(const std::vector<std::string>& choices) { return choices[draws_.below(std::ssize(choices))]; }

 private:
  std::string expand(const std::string& pattern, int depth) {
    std::string text;
    for (const char letter : pattern) {
      const auto lower = static_cast<int>(draws_.below(depth));
      text += letter == 'F' ? free(lower) : letter == 'A' ? affine(lower) : std::string(1, letter);
    }
    return text;
  }

  Draws& draws_;
};

TEST(RandomModels, EveryTransformKeepsTheDensity) {
  const Api api;
  for (int seed = 0; seed < 150; ++seed) {
    Draws draws(seed);
    Grammar grammar(draws);
    const int64_t rows = seed % 2 == 0 ? 11 : 90;
    const Data data{{"t", draws.normals(rows)},
                    {"B", draws.matrix(rows, 3)},
                    {"g", draws.indices(rows, 3)},
                    {"h", draws.indices(rows, 10)},
                    {"y", draws.uniforms(rows, 0.2, 3)}};
    const std::string model =
        "p[2] ~ normal(0, 2); z ~ bernoulli(logistic(p[0])); x[3] ~ normal(0.3, 1.4)\n"
        "u[10] ~ " +
        grammar.pick({"normal(x[0], exp(p[1]))", "ar1(z, 2, p[0], 0.6)", "normal(0, 1.3 + z)"}) +
        "\nobserve y ~ lognormal(" + grammar.affine(3) + ", " + grammar.noise() + ")" +
        grammar.pick({"", " where y > 1"});
    SCOPED_TRACE(model);
    const Graph graph = api.graph(model, data);
    const Numbers p{0.4, -0.3};
    expect_gradient(api, api.sum(graph), concatenated({p, draws.normals(13, 0, 0.3)}), BSM_UNCONSTRAINED_SPACE, 1e-6);
    const double first = quadratic_of(api, graph, concatenated({p, {0}}), 13).log_integral();
    const double second = quadratic_of(api, graph, concatenated({p, {1}}), 13).log_integral();
    const Graph held = api.make(bsm_graph_destroy, bsm_reduce, graph, "p, z", 0);
    expect_close(value_at(api, held, concatenated({p, {1}})), second, 1e-8);
    const Graph reduced = api.sum(held);
    expect_close(value_at(api, reduced, p), std::max(first, second) + std::log1p(std::exp(-std::abs(first - second))),
                 1e-8);
    expect_gradient(api, reduced, p, BSM_NATURAL_SPACE, 1e-6);
    expect_close(
        value_at(api, api.collapse(api.graph(api.text(bsm_graph_text, held), data), "x, u"), concatenated({p, {0}})),
        first, 1e-8);
  }
}

}  // namespace
}  // namespace harness
