// Each step of calibrating a 64-channel radiometer, by the number of samples.
#include <benchmark/benchmark.h>

#include <cmath>

#include "harness/api.h"

namespace {

using namespace harness;

constexpr int64_t kChannels = 64;
constexpr int64_t kModes = 6;
constexpr int64_t kWidth = kChannels + kModes;
constexpr const char* kBlock = "gain, modes";

struct Radiometer {
  explicit Radiometer(int64_t samples) {
    Draws draws(1);
    const Tensor sky{{kChannels, samples}, draws.uniforms(kChannels * samples, 15, 25)};
    Tensor measured = sky;
    for (double& sample : measured.numbers) sample *= draws.below(10) == 0 ? NAN : 1 + 0.004 * draws.normal();
    graph = api.graph(
        "gain[size(d, 0)] ~ normal(0, 0.5); modes[size(basis, 1)] ~ normal(0, 0.05)\n"
        "power = exp(gain[:, None] + basis @ modes) * sky\n"
        "observe d ~ normal(power, 0.004 * power) where isfinite(d)",
        {{"d", measured}, {"sky", sky}, {"basis", draws.matrix(samples, kModes)}});
    in_log_space = transform();
  }
  Graph transform() const {
    bsm_graph* made = nullptr;
    api.call(bsm_log_space, graph, &made, nullptr);
    return {{made, bsm_graph_destroy}};
  }
  Owned<bsm_block> block() const {
    return api.make(bsm_block_destroy, bsm_linear_operator, in_log_space, kBlock, nullptr, nullptr, nullptr, 0, nullptr,
                    0, 0, 1);
  }

  Api api;
  Graph graph;
  Graph in_log_space;
};

void transform(benchmark::State& state) {
  const Radiometer model(state.range(0));
  for ([[maybe_unused]] auto _ : state) benchmark::DoNotOptimize(model.transform());
}

void check(benchmark::State& state) {
  const Radiometer model(state.range(0));
  for ([[maybe_unused]] auto _ : state) {
    model.api.call(bsm_check_linearity, model.in_log_space, kBlock, nullptr, nullptr, 0, nullptr, 0, 0, 1, nullptr, 0,
                   nullptr);
  }
}

void solve(benchmark::State& state) {
  const Radiometer model(state.range(0));
  for ([[maybe_unused]] auto _ : state) model.api.numbers(kWidth, bsm_block_mean, model.block());
}

void thousand_draws(benchmark::State& state) {
  const Radiometer model(state.range(0));
  const auto block = model.block();
  model.api.numbers(kWidth, bsm_block_mean, block);
  for ([[maybe_unused]] auto _ : state) model.api.numbers(1000 * kWidth, bsm_block_draws, block, 1, 1000);
}

void sizes(benchmark::internal::Benchmark* benchmark) {
  benchmark->Arg(100)->Arg(1000)->Arg(10000)->Unit(benchmark::kMillisecond);
}

BENCHMARK(transform)->Apply(sizes);
BENCHMARK(check)->Apply(sizes);
BENCHMARK(solve)->Apply(sizes);
BENCHMARK(thousand_draws)->Apply(sizes);

}  // namespace
