// The discrete latents that can be summed. Each of their elements is a site, numbered end to end.
#pragma once

#include <vector>

#include "graph/graph.h"

namespace bsm {

struct Sites {
  // Adds to the graph's pool.
  explicit Sites(const Graph& graph, const Names& left_out = {});

  std::vector<Variable> latents() const;
  int32_t count() const { return static_cast<int32_t>(states.size()); }

  std::vector<const Node*> nodes;
  std::unordered_map<Id, int32_t> first_site;  // by a latent's input
  Indices states;
};

// A count of assignments, which may be past any integer.
struct StateCount {
  StateCount() = default;
  StateCount(const Indices& states, std::span<const int32_t> sites);

  int64_t saturated = 1;
  double log10 = 0;

  std::string text() const;
};

}  // namespace bsm
