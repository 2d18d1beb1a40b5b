#include <cmath>

#include "harness/expect.h"
#include "harness/workloads.h"

namespace harness {
namespace {

using Graphs = Fixture;

TEST_F(Graphs, ListTheirNodes) {
  const Graph graph = api.graph(
      "w[2, 3] ~ dirichlet(2); s ~ half_normal(1); m = s * w; observe y ~ normal(m, 1); constrain c: s ~ flat(); "
      "factor f = -s",
      {{"y", Tensor({2, 3}, ramp(6))}});
  ASSERT_EQ(api.get<int64_t>(bsm_graph_node_count, graph), 6);
  const std::vector<std::pair<std::string, int32_t>> nodes{{"w", BSM_LATENT},        {"s", BSM_LATENT},
                                                           {"m", BSM_DETERMINISTIC}, {"y", BSM_OBSERVED},
                                                           {"c", BSM_CONSTRAINT},    {"f", BSM_FACTOR}};
  for (int64_t i = 0; i < 6; ++i) {
    EXPECT_EQ(api.text(bsm_graph_node_name, graph, i), nodes[i].first);
    EXPECT_EQ(api.get<int32_t>(bsm_graph_node_kind, graph, nodes[i].first.c_str()), nodes[i].second);
  }
  for (const auto& [space, wanted] : {std::pair(BSM_NATURAL_SPACE, 6), std::pair(BSM_UNCONSTRAINED_SPACE, 4)}) {
    int64_t first = 0;
    EXPECT_EQ(api.get<int64_t>(bsm_graph_node_place, graph, "s", space, &first), 1);
    EXPECT_EQ(first, wanted);
  }
  const Values at = api.values();
  api.call(bsm_graph_unravel, graph, ramp(7).data(), 7, at);
  EXPECT_EQ(api.numbers(7, bsm_graph_ravel, graph, at), ramp(7));
  Numbers by_column(6);
  api.call(bsm_graph_node_value, graph, "m", at, by_column.data(), 6, BSM_COLUMN_MAJOR);
  EXPECT_EQ(by_column, (Numbers{0, 18, 6, 24, 12, 30}));
}

TEST_F(Graphs, ValuesKeepTheirShapeInEitherLayout) {
  const Values values = api.values();
  api.call(bsm_values_set, values, "a", Numbers{0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11}.data(), 3, Sizes{2, 3, 2}.data(),
           BSM_COLUMN_MAJOR);
  api.call(bsm_values_set_indices, values, "g", std::vector<int32_t>{1, 3}.data(), 1, Sizes{2}.data(), BSM_ROW_MAJOR,
           1);
  EXPECT_EQ(api.read(values, "a").numbers, ramp(12));
  EXPECT_EQ(api.read(values, "g").numbers, (Numbers{0, 2}));
  EXPECT_EQ(api.text(bsm_values_names, values), "a, g");
}

TEST_F(Graphs, APointMustHoldExactlyTheLatents) {
  const Graph graph = api.graph("s ~ half_normal(1); z ~ bernoulli(0.5); m = s");
  expect_refusal([&] { api.log_joint(graph, {{"s", 1}}); }, BSM_GRAPH_ERROR, "missing_value", {"'z'"});
  expect_refusal([&] { api.log_joint(graph, {{"s", Numbers{1}}, {"z", 0}}); }, BSM_GRAPH_ERROR, "shape", {"'s'"});
  expect_refusal([&] { api.log_joint(graph, {{"s", 1}, {"z", 0}, {"m", 1}}); }, BSM_GRAPH_ERROR, "not_latent", {"'m'"});
  expect_refusal([&] { api.log_joint(graph, {{"s", NAN}, {"z", 0}}); }, BSM_DOMAIN_ERROR, "not_finite", {"s is nan"});
  expect_refusal([&] { api.evaluator(graph, BSM_UNCONSTRAINED_SPACE); }, BSM_GRAPH_ERROR, "discrete_latent", {"'z'"});
  EXPECT_EQ(api.evaluate(api.evaluator(graph), {2, 1}).gradient, (Numbers{-2, 0}));
}

TEST_F(Graphs, AnEvaluationAllocatesNothing) {
  for (const WorkloadMaker make :
       {scaled, reweighted, moving_basis, grouped, slopes, crossed, drifting, tracking, mixture, hidden_markov}) {
    const Workload work = make(600, 12);
    const auto evaluator = api.evaluator(work.reduced(api));
    Evaluation found{0, work.point};
    EXPECT_EQ(allocations_during([&] {
                api.call(bsm_evaluator_log_density, evaluator, work.point.data(), std::ssize(work.point), &found.value,
                         found.gradient.data());
              }),
              0);
  }
}

TEST_F(Graphs, VeryLongModelsAreOrdinary) {
  constexpr int kCount = 20000;
  std::string sum = "x[20000] ~ normal(0, 1); observe y ~ normal(0";
  std::string statements = "s ~ flat(); x0 ~ normal(0, s)\n";
  std::string names = "x0";
  for (int i = 1; i < kCount; ++i) {
    sum += " + x[" + std::to_string(i) + "]";
    statements += "x" + std::to_string(i) + " ~ normal(x" + std::to_string(i - 1) + ", s)\n";
    names += ", x" + std::to_string(i);
  }
  const Evaluation summed = api.evaluate(api.evaluator(api.graph(sum + ", 1)", {{"y", 3}})), Numbers(kCount));
  EXPECT_EQ(summed.gradient[kCount - 1], 3);
  const Graph chain = api.graph(statements + "observe y ~ normal(x19999, 1)", {{"y", 3}});
  expect_close(value_at(api, api.collapse(chain, names), {0.01}), log_normal(3, 0, std::sqrt(3)));
}

TEST_F(Graphs, TheLoggerIsSilentUntilItHasACallback) {
  std::vector<std::string> lines;
  const bsm_log_callback keep = [](void* user, int32_t, const char* line) {
    static_cast<std::vector<std::string>*>(user)->emplace_back(line);
  };
  testing::internal::CaptureStderr();
  const Graph graph = api.graph("x ~ normal(0, 1)");
  EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  api.call(bsm_context_set_logger, BSM_LOG_DEBUG, keep, &lines);
  api.collapse(graph, "x");
  expect_refusal([&] { api.collapse(graph, "{}%n\x1B[2J\nx"); }, BSM_GRAPH_ERROR, "unknown_name");
  ASSERT_EQ(lines.size(), 2U);
  expect_mentions(lines[0], {"collapsed(x)"});
  expect_mentions(lines[1], {"{}%n\\u001B[2J\\u000Ax"});
}

}  // namespace
}  // namespace harness
