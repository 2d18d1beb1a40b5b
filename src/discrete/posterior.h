// What the data say about a graph's discrete latents, with the others given.
#pragma once

#include "discrete/sites.h"
#include "discrete/table_sum.h"
#include "expr/call_runner.h"

namespace bsm {

[[noreturn]] void refuse_impossible_evidence();

// Impossible evidence is a domain error.
class DiscretePosterior {
 public:
  DiscretePosterior(const GraphPtr& graph, const Values& at, int64_t budget, MemoryLimit memory);

  // Each latent's shape, with its states as one more axis.
  Values marginals();
  // With the log joint there.
  std::pair<Values, double> most_probable();
  // Each latent's shape, with the draws as a first axis.
  Values draws(int64_t seed, int64_t count);

 private:
  MemoryLimit memory_;
  std::vector<Variable> latents_;
  Indices states_;
  double log_likelihood_;
  std::optional<CallRunner> runner_;
};

struct Enumeration {
  double log_likelihood;
  Values marginals;  // empty if the evidence is impossible
};

// Evaluates the whole graph at every joint assignment; more than `budget` of them are refused.
Enumeration enumerate(const GraphPtr& graph, const Values& at, int64_t budget, MemoryLimit memory);

}  // namespace bsm
