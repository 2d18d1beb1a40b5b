#include "elimination/factor_graph.h"

#include <algorithm>

#include "support/numbers.h"

namespace bsm {
namespace {

// Once all of a factor's variables have had this many others, it is worth a look for its double.
constexpr uint8_t kCrowded = 4;

}  // namespace

FactorGraph::FactorGraph(int32_t variables) : heads_(variables, -1), crowding_(variables), marks_(variables) {}

template <class Visit>
void FactorGraph::each_factor_of(int32_t variable, Visit visit) {
  for (int32_t* link = &heads_[variable]; *link >= 0;) {
    Link& current = links_[*link];
    if (!alive_[current.factor]) {
      *link = current.next;
    } else if (visit(current.factor)) {
      link = &current.next;
    } else {
      return;
    }
  }
}

bool FactorGraph::is_repeat(std::span<const int32_t> scope) {
  if (std::ranges::any_of(scope, [&](int32_t variable) { return crowding_[variable] < kCrowded; })) return false;
  uint64_t hash = 0;
  for (const int32_t variable : scope) hash += hash_mix(hash_mix(1, variable), 2);
  const auto [entry, fresh] = by_hash_.try_emplace(hash, scopes_.size());
  if (fresh) return false;
  if (alive_[entry->second] && std::ranges::is_permutation(scope, scopes_[entry->second])) return true;
  entry->second = scopes_.size();
  return false;
}

void FactorGraph::add_factor(std::span<const int32_t> scope) {
  if (scope.size() < 2 || is_repeat(scope)) return;
  const int32_t factor = scopes_.add(scope);
  alive_.push_back(true);
  for (const int32_t variable : scope) {
    links_.push_back({factor, std::exchange(heads_[variable], static_cast<int32_t>(links_.size()))});
    if (crowding_[variable] < kCrowded) ++crowding_[variable];
  }
}

const Indices& FactorGraph::neighbours(int32_t variable, size_t limit) {
  found_.clear();
  marks_[variable] = ++mark_;
  each_factor_of(variable, [&](int32_t factor) {
    for (const int32_t other : scopes_[factor]) {
      if (std::exchange(marks_[other], mark_) != mark_) found_.push_back(other);
      if (found_.size() == limit) return false;
    }
    return true;
  });
  return found_;
}

void FactorGraph::drop_factors_of(int32_t variable) {
  each_factor_of(variable, [&](int32_t factor) {
    alive_[factor] = false;
    return true;
  });
}

const Indices& FactorGraph::eliminate(int32_t variable) {
  neighbours(variable);
  drop_factors_of(variable);
  add_factor(found_);
  return found_;
}

const Indices& FactorGraph::eliminate_with(int32_t variable, const std::function<bool(int32_t)>& may_join,
                                           Indices& companions) {
  neighbours(variable);
  drop_factors_of(variable);
  companions.clear();
  std::erase_if(found_, [&](int32_t other) {
    bool enclosed = may_join(other);
    each_factor_of(other, [&](int32_t factor) {
      enclosed =
          enclosed && std::ranges::all_of(scopes_[factor], [&](int32_t member) { return marks_[member] == mark_; });
      return enclosed;
    });
    if (enclosed) companions.push_back(other);
    return enclosed;
  });
  for (const int32_t companion : companions) drop_factors_of(companion);
  add_factor(found_);
  return found_;
}

Indices connected_parts(const FactorGraph& graph) {
  Indices leader = iota(graph.variables());
  const auto find = [&](int32_t variable) {
    while (leader[variable] != variable) variable = leader[variable] = leader[leader[variable]];
    return variable;
  };
  graph.each_factor([&](std::span<const int32_t> scope) {
    for (const int32_t variable : scope) {
      const int32_t first = find(scope[0]);
      const int32_t second = find(variable);
      leader[std::max(first, second)] = std::min(first, second);
    }
  });
  Indices parts(leader.size());
  for (int32_t variable = 0, count = 0; variable < graph.variables(); ++variable) {
    parts[variable] = leader[variable] == variable ? count++ : parts[find(variable)];
  }
  return parts;
}

}  // namespace bsm
