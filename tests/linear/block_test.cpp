#include <atomic>
#include <cmath>
#include <thread>

#include "harness/expect.h"

namespace harness {
namespace {

// An elementwise function of the host's, f(x, p) with p a scalar.
struct Host {
  std::function<double(double x, double p, int64_t element)> value;
  int32_t code = 0;
  int releases = 0;
  std::atomic<int> inside = 0;
  std::atomic<bool> overlapped = false;

  static int32_t shape(void*, int32_t, const int32_t* ranks, const int64_t* shapes, int32_t* rank, int64_t* shape) {
    std::copy_n(shapes, *rank = ranks[0], shape);
    return 0;
  }
  static int32_t forward(void* user, int32_t, const int32_t*, const int64_t*, const double* const* in, double* out,
                         int64_t size) {
    Host& host = *static_cast<Host*>(user);
    if (++host.inside > 1) host.overlapped = true;
    for (int64_t i = 0; i < size; ++i) out[i] = host.value(in[0][i], in[1][0], i);
    --host.inside;
    return host.code;
  }
  static int32_t pullback(void* user, int32_t, const int32_t*, const int64_t*, const double* const* in,
                          const double* seed, int64_t size, double* const* out) {
    for (int64_t i = 0; i < size; ++i) {
      const Numbers slopes =
          differences([&](const Numbers& at) { return static_cast<Host*>(user)->value(at[0], at[1], i); },
                      {in[0][i], in[1][0]}, 1e-3);
      if (out[0] != nullptr) out[0][i] = seed[i] * slopes[0];
      if (out[1] != nullptr) out[1][0] += seed[i] * slopes[1];
    }
    return 0;
  }
  void enrol(const Api& api, int32_t linear, bool with_pullback = true, int32_t layout = BSM_ROW_MAJOR) {
    api.call(
        bsm_register_function, "f", shape, forward, with_pullback ? pullback : nullptr, this,
        +[](void* user) { ++static_cast<Host*>(user)->releases; }, layout, 0, linear);
  }
};

class Blocks : public testing::Test {
 protected:
  Owned<bsm_block> block_of(const Graph& graph, const char* names, const Data& at) {
    return api.make(bsm_block_destroy, bsm_linear_operator, graph, names, api.values(at), nullptr, nullptr, 0, nullptr,
                    0, 0.0, 0);
  }
  Numbers check(const Graph& graph, double rtol = 0, const Numbers& scales = {}) {
    Numbers departures(9);
    departures.resize(api.get<int64_t>(bsm_check_linearity, graph, "x", nullptr, nullptr, 0, scales.data(),
                                       std::ssize(scales), rtol, 7, departures.data(), 9));
    return departures;
  }
  Graph through_host(const std::string& prior = "normal(0.5, 2)") {
    return api.graph("p ~ gamma(9, 9); x[2, 3] ~ " + prior + "; observe y ~ normal(f(x + p, p), 0.4)",
                     {{"y", Tensor({2, 3}, ramp(6))}});
  }

  // NOLINTBEGIN(misc-non-private-member-variables-in-classes)
  Host host;
  Api api;
  // NOLINTEND(misc-non-private-member-variables-in-classes)
};

TEST_F(Blocks, ExportTheLinearModel) {
  const Graph graph = api.graph(
      "p ~ flat(); a ~ flat(); b[2] ~ normal([1, 2], p); observe y ~ normal(a + p * b[[0, 0, 1]] + 7, [1, 1, 2]) where "
      "isfinite(y)\n"
      "observe z ~ ar1(a, 4, 0.5, 5)",
      {{"y", Numbers{8, NAN, 9}}, {"z", Numbers{2, 6}}});
  const auto block = block_of(graph, "b, a", {{"p", 3}});
  EXPECT_EQ(api.text(bsm_block_latents, block), "a, b[2]");
  EXPECT_EQ(api.text(bsm_block_row_nodes, block), "y[3], z[2]");
  EXPECT_EQ(api.numbers(5, bsm_block_offset, block), (Numbers{7, 0, 7, 0, 1}));
  EXPECT_EQ(api.numbers(5, bsm_block_data, block), (Numbers{8, 0, 9, 2, 6}));
  const Numbers precision{1, 0, 0.25, 0.0625, 0.04};
  expect_close(api.numbers(5, bsm_block_precision, block), precision);
  expect_close(api.numbers(5, bsm_block_apply_precision, block, Numbers(5, 1).data(), 5), precision);
  Numbers mean(3);
  EXPECT_EQ(api.numbers(3, bsm_block_prior, block, mean.data(), 3), (Numbers{INFINITY, 3, 3}));
  EXPECT_EQ(mean, (Numbers{0, 1, 2}));
  Numbers design(15);
  api.call(bsm_block_design, block, design.data(), 15, BSM_ROW_MAJOR);
  EXPECT_EQ(design, (Numbers{1, 3, 0, 0, 0, 0, 1, 0, 3, 1, 0, 0, 0, 0, 0}));
  EXPECT_EQ(api.numbers(5, bsm_block_apply, block, ramp(3, 1).data(), 3), product(design, ramp(3, 1), 3));
  EXPECT_EQ(api.numbers(3, bsm_block_apply_adjoint, block, ramp(5, 1).data(), 5), product(ramp(5, 1), design, 5));
  const Data x{{"a", 0.3}, {"b", Numbers{-1, 4}}};
  const double joint = value_at(api, graph, {3, 0.3, -1, 4});
  expect_close(api.log_prob(api.make(bsm_sqrtinfo_destroy, bsm_block_compress, block, 1), x), joint);
  expect_close(api.log_prob(api.make(bsm_sqrtinfo_destroy, bsm_block_compress, block, 0), x),
               joint - log_normal(-1, 1, 3) - log_normal(4, 2, 3));
}

TEST_F(Blocks, CorrelatedNoiseIsAnOperator) {
  const auto block =
      block_of(api.graph("x ~ normal(0, 1); observe y ~ multi_normal(x, [[2, 1], [1, 2]])", {{"y", ramp(2)}}), "x", {});
  expect_close(api.numbers(2, bsm_block_apply_precision, block, Numbers{3, 0}.data(), 2), {2, -1});
  expect_refusal([&] { api.numbers(2, bsm_block_precision, block); }, BSM_STRUCTURE_ERROR, "correlated_noise");
}

TEST_F(Blocks, DrawsHaveTheConditionalMoments) {
  constexpr int64_t kDraws = 20000;
  for (const int64_t size : {4, 14}) {
    const Graph graph = api.graph("m ~ normal(1, 2); x[size(y)] ~ ar1(0, 1, 0.7, 0.5); observe y ~ normal(m + x, 0.8)",
                                  {{"y", Draws(1).normals(size - 1)}});
    const Quadratic oracle = quadratic_of(api, graph, {}, size);
    const auto block = block_of(graph, "m, x", {});
    Numbers draws = api.numbers(kDraws * size, bsm_block_draws, block, 5, kDraws);
    EXPECT_EQ(api.numbers(size, bsm_block_draws, block, 5, 1), Numbers(draws.begin(), draws.begin() + size));
    const Numbers mean = oracle.mean();
    expect_close(product(Numbers(kDraws, 1.0 / kDraws), draws, kDraws), mean, 0.025);
    for (int64_t at = 0; at < kDraws * size; ++at) draws[at] = (draws[at] - mean[at % size]) / std::sqrt(kDraws);
    expect_close(product(transposed(draws, kDraws), draws, kDraws), oracle.covariance(), 0.025);
  }
}

TEST_F(Blocks, ABlockCollapsesThroughAHostFunctionInEitherLayout) {
  host.value = [](double x, double p, int64_t element) {
    return x * std::sin(p + static_cast<double>(element)) + p * p;
  };
  for (const int32_t layout : {BSM_ROW_MAJOR, BSM_COLUMN_MAJOR}) {
    host.enrol(api, 1, true, layout);
    const Graph graph = through_host();
    const Graph spelled_out =
        api.graph("p ~ gamma(9, 9); x[2, 3] ~ normal(0.5, 2); observe y ~ normal((x + p) * sin(p + k) + p * p, 0.4)",
                  {{"y", Tensor({2, 3}, ramp(6))},
                   {"k", Tensor({2, 3}, layout == BSM_ROW_MAJOR ? ramp(6) : Numbers{0, 2, 4, 1, 3, 5})}});
    expect_close(value_at(api, api.collapse(graph, "x"), {0.9}), value_at(api, api.collapse(spelled_out, "x"), {0.9}));
    expect_gradient(api, api.collapse(graph, "x"), {0.9});
    expect_gradient(api, graph, ramp(7, 0.9));
    EXPECT_EQ(check(graph), Numbers(9));
  }
}

TEST_F(Blocks, AMissingPullbackOrClaimIsNamed) {
  host.value = [](double x, double p, int64_t) { return x * p; };
  host.enrol(api, 1, false);
  const Graph reduced = api.collapse(through_host(), "x");
  EXPECT_TRUE(std::isfinite(api.log_joint(reduced, {{"p", 1}})));
  expect_refusal([&] { value_at(api, reduced, {1}); }, BSM_GRAPH_ERROR, "no_pullback", {"'f'"});
  host.enrol(api, 0);
  expect_refusal([&] { api.collapse(through_host(), "x"); }, BSM_STRUCTURE_ERROR, "not_affine",
                 {"f(x + p, p)", "declared linear"});
}

TEST_F(Blocks, TheProbeCatchesFalseClaims) {
  host.enrol(api, 1);
  const auto refused = [&](const std::string& word, const std::string& prior = "normal(0.5, 2)") {
    expect_refusal([&] { check(through_host(prior)); }, BSM_STRUCTURE_ERROR, "not_affine", {"'y'", word});
    expect_refusal([&] { api.collapse(through_host(prior), "x"); }, BSM_STRUCTURE_ERROR, "not_affine", {"'y'", word});
  };
  host.value = [](double x, double, int64_t element) { return element == 0 ? 1e-9 * (x + 1e-6 * x * x) : 1e14 * x; };
  refused("miss");
  EXPECT_GT(check(through_host(), 1e-3, {1})[0], 1e-8);
  host.value = [](double x, double, int64_t) { return x < -500 ? NAN : x; };
  refused("not finite");
  host.value = [](double x, double, int64_t) { return std::min(x, 5e4); };
  refused("miss", "normal(1e5, 1)");
}

TEST_F(Blocks, AFailingCallbackGivesAStatus) {
  host.value = [](double x, double, int64_t) { return x; };
  host.enrol(api, 0);
  const auto evaluator = api.evaluator(through_host());
  host.code = BSM_DOMAIN_ERROR;
  expect_refusal([&] { api.evaluate(evaluator, ramp(7, 1)); }, BSM_DOMAIN_ERROR, "callback", {"'f'"});
  host.code = -3;
  expect_refusal([&] { api.evaluate(evaluator, ramp(7, 1)); }, BSM_CALLBACK_FAILED, "callback", {"-3"});
  host.code = 0;
  EXPECT_TRUE(std::isfinite(api.evaluate(evaluator, ramp(7, 1)).value));
}

TEST_F(Blocks, AGraphKeepsItsFunctionAndCallsTakeTurns) {
  host.value = [](double x, double, int64_t) {
    std::this_thread::yield();
    return x;
  };
  host.enrol(api, 0, false);
  Graph graph = through_host();
  api = Api();
  {
    const auto work = [&] {
      const Api own;
      for (int i = 0; i < 100; ++i) own.log_joint(graph, {{"p", 1}, {"x", Tensor({2, 3}, ramp(6))}});
    };
    const std::jthread first(work);
    const std::jthread second(work);
  }
  EXPECT_FALSE(host.overlapped);
  EXPECT_EQ(host.releases, 0);
  graph = {};
  EXPECT_EQ(host.releases, 1);
}

}  // namespace
}  // namespace harness
