// Typical models at any size, with data and a point. The benchmarks time them; the tests check them.
#pragma once

#include "harness/api.h"

namespace harness {

struct Workload {
  std::string model;
  Data data;
  std::string block;  // to collapse; empty to sum the discrete latents
  Numbers point;

  Graph reduce(const Api& api, const Graph& graph) const {
    return block.empty() ? api.sum(graph) : api.collapse(graph, block);
  }
  Graph reduced(const Api& api) const { return reduce(api, api.graph(model, data)); }
};

// n observations; k columns, states or groups.
using WorkloadMaker = Workload (*)(int64_t n, int64_t k);

Workload scaled(int64_t n, int64_t k);
Workload reweighted(int64_t n, int64_t k);
Workload moving_basis(int64_t n, int64_t k);
Workload grouped(int64_t n, int64_t k);
Workload slopes(int64_t n, int64_t k);
Workload crossed(int64_t n, int64_t k);
Workload drifting(int64_t n, int64_t k);
Workload tracking(int64_t n, int64_t k);
Workload mixture(int64_t n, int64_t k);
Workload hidden_markov(int64_t n, int64_t k);

}  // namespace harness
