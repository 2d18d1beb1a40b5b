// The draws of a run, and what can be said and written of them.
#pragma once

#include <string>
#include <vector>

#include "inference/nuts.h"
#include "inference/summary.h"

namespace bsm {

struct Chain {
  std::vector<Transition> transitions;
  std::vector<double> draws;  // one after another, each with the variables end to end
};

struct Posterior {
  // The sampler's own numbers are there too, as scalars under Stan's names: lp__, divergent__ and so on.
  struct Quantity {
    Variable variable;
    int64_t first = 0;
    double Transition::*of_sampler = nullptr;
  };

  int64_t width() const { return total_size(variables); }
  // An unknown name is a GraphError.
  Quantity quantity(std::string_view name) const;
  // Without the chains that have no draws.
  Series series(const Quantity& quantity, int64_t element) const;
  double value(const Quantity& quantity, int64_t chain, int64_t draw, int64_t element) const;

  int64_t divergences() const;
  // Why the run should not be trusted; empty if it has converged.
  Names doubts() const;
  // A row for each element; with no names, of every variable.
  std::string table(const Names& names) const;
  void write_stan_csv(int64_t chain, const std::string& path) const;

  std::vector<Variable> variables;
  Names sampled;  // the variables that NUTS moved
  std::vector<Chain> chains;
  int64_t warmup = 0;
  int max_depth = 0;
  int64_t seed = 0;
  bool first_order = false;
  bool cancelled = false;
};

inline constexpr std::array<std::pair<const char*, double Transition::*>, 7> kSamplerColumns{
    {{"lp__", &Transition::log_density},
     {"accept_stat__", &Transition::acceptance},
     {"stepsize__", &Transition::step_size},
     {"treedepth__", &Transition::depth},
     {"n_leapfrog__", &Transition::leapfrogs},
     {"divergent__", &Transition::divergent},
     {"energy__", &Transition::energy}}};

}  // namespace bsm
