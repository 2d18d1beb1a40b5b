// The log density with its gradient, and the set-up that comes before it, on each workload.
#include <benchmark/benchmark.h>

#include "harness/workloads.h"

namespace {

using namespace harness;

void evaluate(benchmark::State& state, WorkloadMaker make) {
  const Api api;
  Workload work = make(state.range(0), state.range(1));
  const auto evaluator = api.evaluator(work.reduced(api));
  Numbers gradient(work.point.size());
  double value = 0;
  for ([[maybe_unused]] auto _ : state) {
    work.point[0] += 1e-12;
    api.call(bsm_evaluator_log_density, evaluator, work.point.data(), std::ssize(work.point), &value, gradient.data());
  }
}

void set_up(benchmark::State& state, WorkloadMaker make) {
  const Api api;
  const Workload work = make(state.range(0), state.range(1));
  const Values data = api.values(work.data);
  for ([[maybe_unused]] auto _ : state) {
    const Graph graph = api.make(bsm_graph_destroy, bsm_graph_create, work.model.c_str(), data);
    benchmark::DoNotOptimize(api.evaluator(work.reduce(api, graph)));
  }
}

bool add(const std::string& name, WorkloadMaker make, const std::vector<Sizes>& sizes) {
  for (const Sizes& size : sizes) {
    benchmark::RegisterBenchmark(("evaluate/" + name).c_str(), evaluate, make)
        ->Args(size)
        ->Unit(benchmark::kMicrosecond);
    benchmark::RegisterBenchmark(("set_up/" + name).c_str(), set_up, make)->Args(size)->Unit(benchmark::kMillisecond);
  }
  return true;
}

[[maybe_unused]] const bool kAdded =
    add("scaled", scaled, {{200, 8}, {2000, 64}, {4000, 512}}) &&
    add("reweighted", reweighted, {{200, 8}, {100000, 3}, {2000, 64}, {20000, 64}, {4000, 512}}) &&
    add("moving_basis", moving_basis, {{200, 8}, {2000, 64}, {20000, 20}}) &&
    add("grouped", grouped, {{1000, 50}, {200000, 10000}, {3000000, 1000000}}) &&
    add("slopes", slopes, {{180, 18}, {100000, 5000}}) && add("crossed", crossed, {{2000, 50}, {50000, 500}}) &&
    add("drifting", drifting, {{1000, 1}, {100000, 1}, {1000000, 1}}) &&
    add("tracking", tracking, {{1000, 2}, {100000, 4}}) && add("mixture", mixture, {{1000, 3}, {100000, 8}}) &&
    add("hidden_markov", hidden_markov, {{1000, 3}, {100000, 4}, {1000000, 4}, {20000, 32}});

}  // namespace
