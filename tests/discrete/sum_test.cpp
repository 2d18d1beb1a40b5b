#include <cmath>

#include "harness/expect.h"
#include "harness/workloads.h"

namespace harness {
namespace {

class Sums : public Fixture {
 protected:
  // The continuous latent is p[2].
  void expect_as_brute_force(const Graph& graph, const Numbers& p = {0.3, -0.4}) {
    const Values at = api.values({{"p", p}});
    const Values wanted = api.values();
    const Values found = api.values();
    const double total = api.get(bsm_enumerate, graph, at, 1 << 20, wanted);
    const Graph summed = api.sum(graph);
    expect_close(value_at(api, summed, p), total);
    expect_gradient(api, summed, p);
    api.call(bsm_posterior_marginals, summed, at, 65536, found);
    std::stringstream names(api.text(bsm_discrete_latents, graph));
    for (std::string name; std::getline(names >> std::ws, name, ',');)
      expect_close(api.read(found, name).numbers, api.read(wanted, name).numbers);
    const double best = api.get(bsm_most_probable, graph, at, 65536, at);
    expect_close(api.get(bsm_log_joint, graph, at), best);
    EXPECT_LE(best, total + 1e-9);
  }
  int64_t largest_table(const Graph& graph) {
    int64_t count = 0;
    api.call(bsm_largest_table, graph, &count, nullptr);
    return count;
  }
};

TEST_F(Sums, BruteForceMatchesASumByHand) {
  const Graph graph = api.graph("m ~ normal(0, 2); z[2] ~ categorical([0.3, 0.7]); observe y ~ normal(m * z, 0.5)",
                                {{"y", Numbers{0, 1}}});
  const auto one = [](double y) {
    return std::log(0.3 * std::exp(log_normal(y, 0, 0.5)) + 0.7 * std::exp(log_normal(y, 1.5, 0.5)));
  };
  expect_close(api.get(bsm_enumerate, graph, api.values({{"m", 1.5}}), 4, nullptr),
               log_normal(1.5, 0, 2) + one(0) + one(1));
  expect_refusal(
      [&] {
        api.get(bsm_enumerate, graph, api.values({{"m", 1.5}}), 3, nullptr);
      },
      BSM_OVER_BUDGET, "states", {"4"});
}

TEST_F(Sums, RowsChosenFromATableGiveTheDensityOfTheRowsThemselves) {
  Draws draws(5);
  const Data data{{"T", Tensor({2, 3, 4}, draws.normals(24))}, {"y", draws.indices(5, 4)}, {"g", draws.indices(5, 2)}};
  const std::string head = "p[2] ~ normal(0, 2); a[5] ~ categorical([0.2, 0.3, 0.5]); b ~ bernoulli(0.4)\n";
  for (const char* table : {"P = softmax(T)\n", "P = softmax(p[0] * T + p[1] * T^2)\n"}) {
    for (const char* rows : {"P[b, a]", "P[g, a]", "P[b, 1]", "P[b, a[0]]"}) {
      for (const char* node : {"observe y", "z[5]"}) {
        // A factor hides the choice, so that the rows are built.
        const auto model = [&](const std::string& factor) {
          const std::string last = node[0] == 'z' ? "\nobserve y ~ normal(z * p[0], 2)" : "";
          return api.graph(head + table + node + " ~ categorical(" + rows + factor + ")" + last, data);
        };
        SCOPED_TRACE(std::string(table) + rows + node);
        const Graph summed = api.sum(model(""));
        expect_close(value_at(api, summed, {0.3, -0.4}), value_at(api, api.sum(model(" * (p[0] < 9)")), {0.3, -0.4}));
        expect_gradient(api, summed, {0.3, -0.4});
      }
    }
  }
  const Graph invalid = api.graph("b ~ bernoulli(0.4); P = [[0.5, 0.5], [0.5, 0.6]]; z ~ categorical(P[b])");
  expect_refusal([&] { api.log_joint(api.sum(invalid)); }, BSM_DOMAIN_ERROR, "invalid_parameter", {"sum to 1"});
}

TEST_F(Sums, EachStructureIsFoundAndSummedExactly) {
  Draws draws(1);
  Numbers gaps = draws.normals(14);
  gaps[3] = gaps[12] = gaps[13] = NAN;
  const Data data{{"y", draws.normals(14)},
                  {"gaps", gaps},
                  {"g", draws.indices(14, 3)},
                  {"X", Tensor({13, 2, 2}, draws.normals(52))},
                  {"Y", draws.matrix(3, 4)}};
  const std::string chain = "markov([0.4, 0.6], softmax([[p[0], 0], [0, 1]]))";
  for (const auto& [model, table] : std::vector<std::pair<std::string, int64_t>>{
           {"z[14] ~ bernoulli(logistic(p[0])); observe y ~ normal(p[z], 1 + z)", 2},
           {"z[3] ~ categorical(softmax(concat(p, 0))); observe y ~ normal(p[0] * z[g], 1)", 3},
           {"z[14] ~ " + chain + "; observe gaps ~ normal(p[z], 0.5) where isfinite(gaps)", 4},
           {"z[14] ~ markov(softmax(p), softmax(p[1] * X)); observe y ~ normal(z, 1); factor f = p[0] * z[1:] * z[:13]",
            4},
           {"z[3, 4] ~ " + chain + "; observe Y ~ student_t(3, p[z], 1)", 4},
           {"a[4] ~ " + chain + "; b[4] ~ " + chain + "; observe Y ~ normal(a + p[1] * b, 1)", 8},
           {"z[3, 4] ~ bernoulli(0.4); factor f = p[0] * (sum(z[1:] == z[:2]) + sum(z[:, 1:] == z[:, :3])) - z[0] @ "
            "Y[0]",
            16},
           {"z[5] ~ bernoulli(0.4); factor ring = p[0] * z * concat(z[1:], z[0])", 8},
           {"n[2] ~ binomial([1, 3], logistic(p[0])); k[2] ~ binomial(n, logistic(p[1])); observe Y ~ normal(sum(k), "
            "2)",
            16},
           {"a ~ bernoulli(0.3); z[14] ~ bernoulli(0.2 + 0.5 * a); observe y ~ normal(where(g > 0, z, p[0]), 1)", 4},
           {"z[3] ~ bernoulli(0.5); observe Y ~ multi_normal(z[:, None] * p[0], (1 + z[:, None, None]) * eye(4) + 0.2)",
            2},
           {"one[2] ~ categorical([1]); z ~ categorical([0, 0.5, 0.5]); observe y ~ normal(p[one[0]] + z, 1)", 3}}) {
    SCOPED_TRACE(model);
    const Graph graph = api.graph("p[2] ~ normal(0, 2); " + model, data);
    EXPECT_EQ(largest_table(graph), table);
    expect_as_brute_force(graph);
  }
}

TEST_F(Sums, RandomNetworksMatchBruteForce) {
  for (int seed = 0; seed < 40; ++seed) {
    Draws draws(seed);
    std::string model = "p[2] ~ normal(0, 2)\n";
    Data data;
    Sizes states;
    for (int64_t node = 0; node < 8; ++node) {
      Sizes shape;
      std::string parents;
      for (int64_t i = 0; i < node && shape.size() < 3; ++i) {
        if (draws.below(3) > 0) continue;
        shape.push_back(states[i]);
        parents += "z" + std::to_string(i) + ", ";
      }
      shape.push_back(states.emplace_back(2 + draws.below(2)));
      const std::string number = std::to_string(node);
      data["T" + number] =
          Tensor(shape, draws.normals(std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies())));
      const bool observed = node > 0 && draws.below(4) == 0;
      if (observed) data["z" + number] = 1;
      model += (observed ? "observe z" : "z") + number + " ~ categorical(softmax(T" + number + " * (1 + p[" +
               std::to_string(node % 2) + "]))[" + parents + ":])\n";
    }
    SCOPED_TRACE(model);
    expect_as_brute_force(api.graph(model, data));
  }
}

TEST_F(Sums, ZerosOutliersAndStatesThatNeverMixSurviveTheFastPath) {
  Numbers y = Draws(2).normals(14);
  y[2] = y[9] = y[10] = 60;
  y[5] = 900;
  for (const std::string transition :
       {"eye(2)", "[[0.9, 0.1], [0, 1]]", "[[0, 1], [1, 0]]", "softmax([[p[1], -900], [0, 0]])", "softmax([p, -p])"}) {
    SCOPED_TRACE(transition);
    const Graph graph = api.graph(
        "p[2] ~ normal(0, 2); z[14] ~ markov([0.5, 0.5], " + transition + "); observe y ~ normal(p[0] + 60 * z, 1)",
        {{"y", y}});
    on_each_target([&] { expect_as_brute_force(graph); });
  }
}

TEST_F(Sums, LongChainsMatchTheForwardRecursion) {
  for (const int64_t k : {2, 3, 4, 5, 8, 11}) {
    const Workload work = hidden_markov(700, k);
    const Numbers& p = work.point;
    long double total = 0;
    for (const double value : p) total += log_normal(value, 0, 3);
    Numbers transition(p.begin(), p.begin() + k * k);
    for (double& entry : transition) entry = std::exp(entry);
    const Numbers row_sums = product(transition, Numbers(k, 1), k);
    Numbers predicted(k, 1.0 / static_cast<double>(k));
    for (const double y : work.data.at("y").numbers) {
      for (int64_t i = 0; i < k; ++i) predicted[i] *= std::exp(log_normal(y, p[k * k + i], std::exp(p[k * k + k + i])));
      const double sum = product(predicted, Numbers(k, 1), k)[0];
      total += std::log(sum);
      for (int64_t i = 0; i < k; ++i) predicted[i] /= sum * row_sums[i];
      predicted = product(predicted, transition, k);
    }
    on_each_target([&] { expect_close(value_at(api, work.reduced(api), p), static_cast<double>(total)); });
    expect_gradient(api, work.reduced(api), p);
  }
  on_each_target([&] { expect_gradient(api, mixture(1300, 5).reduced(api), mixture(1300, 5).point); });
}

TEST_F(Sums, ACollapsedGraphCanBeSummed) {
  Draws draws(3);
  const Data data{{"y", draws.normals(6)}, {"X", draws.matrix(6, 3)}};
  for (const auto& [model, table] : std::vector<std::pair<std::string, int64_t>>{
           {"z[3] ~ bernoulli(0.3); x[3] ~ normal(p[0], 2); observe y ~ normal(X @ (z * x), exp(p[1]))", 8},
           {"z[6] ~ bernoulli(0.1); x[6] ~ normal(p[0], 1 + 4 * z); observe y ~ normal(x, exp(p[1]))", 2},
           {"z[6] ~ bernoulli(0.4); x[2] ~ normal([0, p[0]], 2); observe y ~ normal(x[z], exp(p[1]))", 64}}) {
    SCOPED_TRACE(model);
    const Graph graph = api.graph("p[2] ~ normal(0, 2); " + model, data);
    const Graph collapsed = api.collapse(graph, "x");
    const int64_t sites = api.get<int64_t>(bsm_graph_size, collapsed, BSM_NATURAL_SPACE) - 2;
    const Numbers rest = concatenated({{0.3, -0.4, 1, 0}, Numbers(sites - 2, 1)});
    expect_close(value_at(api, collapsed, rest),
                 quadratic_of(api, graph, rest, api.get<int64_t>(bsm_graph_size, graph, BSM_NATURAL_SPACE) - sites - 2)
                     .log_integral());
    EXPECT_EQ(largest_table(collapsed), table);
    expect_as_brute_force(collapsed);
    EXPECT_EQ(value_at(api, api.collapse(api.sum(graph), "x"), {0.3, -0.4}),
              value_at(api, api.sum(collapsed), {0.3, -0.4}));
  }
}

TEST_F(Sums, JointDrawsAndTheBestPathFollowThePosterior) {
  constexpr int64_t kDraws = 20000;
  for (const int64_t steps : {4, 14}) {
    const Graph graph = api.graph("z[size(y)] ~ markov([0.4, 0.6], [[0.8, 0.2], [0.3, 0.7]]); observe y ~ normal(z, 1)",
                                  {{"y", Draws(4).normals(steps, 0.5)}});
    const auto evaluator = api.evaluator(graph);
    const double total = api.get(bsm_marginal_log_likelihood, graph, api.values(), 4);
    double best = -INFINITY;
    Numbers pairs(steps * steps);
    for (int64_t path = 0; path < 1 << steps; ++path) {
      Numbers z;
      for (int64_t t = 0; t < steps; ++t) z.push_back(static_cast<double>(path >> t & 1));
      const double value = api.evaluate(evaluator, z).value;
      best = std::max(best, value);
      for (int64_t at = 0; at < steps * steps; ++at)
        pairs[at] += z[at / steps] * z[at % steps] * std::exp(value - total);
    }
    const Values out = api.values();
    expect_close(api.get(bsm_most_probable, graph, api.values(), 4, out), best);
    api.call(bsm_discrete_draws, graph, api.values(), 4, 9, kDraws, out);
    const Numbers draws = api.read(out, "z").numbers;
    Numbers found = product(transposed(draws, kDraws), draws, kDraws);
    for (double& pair : found) pair /= kDraws;
    expect_close(found, pairs, 0.015);
  }
}

TEST_F(Sums, CountsAndRefusalsComeBeforeAnyDensity) {
  const Graph tangled =
      api.graph("z[100] ~ bernoulli(0.5); n ~ poisson(2); observe y ~ normal(sum(z[:5]), 1)", {{"y", 1}});
  EXPECT_EQ(api.text(bsm_discrete_latents, tangled), "z");
  int64_t count = 0;
  expect_close(api.get(bsm_enumeration_states, tangled, &count), 100 * std::log10(2));
  EXPECT_EQ(count, INT64_MAX);
  EXPECT_TRUE(std::isfinite(api.log_joint(api.sum(tangled, 32), {{"n", 1}})));
  expect_refusal([&] { api.sum(tangled, 31); }, BSM_OVER_BUDGET, "states", {"32", "z["});
  expect_refusal(
      [&] {
        api.log_joint(api.sum(tangled), {{"n", 1}, {"z", Numbers(100)}});
      },
      BSM_GRAPH_ERROR, "not_latent", {"summed"});
  expect_refusal([&] { api.sum(api.graph("z[50000] ~ bernoulli(0.5); constrain c: sum(z) + z ~ normal(0, 1)")); },
                 BSM_OVER_BUDGET, "states");
  const Graph impossible = api.graph("z ~ categorical([1, 0]); observe e ~ bernoulli(z)", {{"e", 1}});
  EXPECT_EQ(api.log_joint(api.sum(impossible)), -INFINITY);
  expect_refusal([&] { api.call(bsm_posterior_marginals, impossible, api.values(), 4, api.values()); },
                 BSM_DOMAIN_ERROR, "impossible");
  expect_refusal(
      [&] {
        api.log_joint(api.sum(api.graph("z ~ bernoulli(0.5); observe e ~ normal(0, z)", {{"e", 1}})));
      },
      BSM_DOMAIN_ERROR, "invalid_parameter", {"'e'"});
  expect_refusal(
      [&] {
        api.log_joint(api.sum(api.graph("z ~ binomial(2, 0.5); observe e ~ normal([1, 2][z], 1)", {{"e", 1}})));
      },
      BSM_GRAPH_ERROR, "index", {"from 0"});
}

}  // namespace
}  // namespace harness
