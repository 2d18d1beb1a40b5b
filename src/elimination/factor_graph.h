// Variables joined by factors, from which variables can be eliminated one at a time.
#pragma once

#include <functional>
#include <unordered_map>

#include "support/lists.h"

namespace bsm {

class FactorGraph {
 public:
  explicit FactorGraph(int32_t variables);

  int32_t variables() const { return static_cast<int32_t>(heads_.size()); }
  // The scope's variables are distinct.
  void add_factor(std::span<const int32_t> scope);

  // The variables that share a factor with this one, or the first `limit` of them. Valid until the next call.
  const Indices& neighbours(int32_t variable, size_t limit = SIZE_MAX);
  // Replaces the variable's factors by one over its neighbours, and returns those. Valid until the next call.
  const Indices& eliminate(int32_t variable);
  // Like eliminate, and also takes out, into `companions`, each neighbour that then adds no fill and passes `may_join`.
  const Indices& eliminate_with(int32_t variable, const std::function<bool(int32_t)>& may_join, Indices& companions);

  // Calls visit(scope) for each factor that is left.
  template <class Visit>
  void each_factor(Visit visit) const {
    for (int32_t factor = 0; factor < scopes_.size(); ++factor) {
      if (alive_[factor]) visit(scopes_[factor]);
    }
  }

 private:
  struct Link {
    int32_t factor;
    int32_t next;
  };

  // Until visit(factor) returns false.
  template <class Visit>
  void each_factor_of(int32_t variable, Visit visit);
  void drop_factors_of(int32_t variable);
  bool is_repeat(std::span<const int32_t> scope);

  Lists scopes_;
  std::vector<bool> alive_;
  std::vector<Link> links_;
  Indices heads_;
  std::vector<uint8_t> crowding_;
  std::unordered_map<uint64_t, int32_t> by_hash_;
  std::vector<uint32_t> marks_;
  uint32_t mark_ = 0;
  Indices found_;
};

// For each variable, the number of its connected part; parts are numbered by their first variable.
Indices connected_parts(const FactorGraph& graph);

}  // namespace bsm
