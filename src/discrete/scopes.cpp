#include "discrete/scopes.h"

#include <algorithm>

#include "expr/build.h"
#include "expr/dependence.h"

namespace bsm {
namespace {

// With two states each, this many sites already pass any budget.
constexpr size_t kLargestSet = 256;

void sort_unique(Indices& numbers) {
  std::ranges::sort(numbers);
  numbers.erase(std::unique(numbers.begin(), numbers.end()), numbers.end());
}

}  // namespace

Scopes::Scopes(const Sites& sites, const std::vector<bool>& dependent)
    : sites_(sites), dependent_(dependent), singles_(iota(sites.count())) {}

std::span<const int32_t> Scopes::sites_of(int32_t scope) const {
  if (scope == kNone) return {};
  return scope < sites_.count() ? std::span(singles_).subspan(scope, 1) : sets_[scope - sites_.count()];
}

int32_t Scopes::joined(Indices& scopes) {
  sort_unique(scopes);
  if (scopes.size() < 2) return scopes.empty() ? kNone : scopes[0];
  merged_.clear();
  for (const int32_t scope : scopes) {
    if (sites_of(scope).size() == kLargestSet) return scope;
    std::ranges::copy(sites_of(scope), std::back_inserter(merged_));
  }
  sort_unique(merged_);
  for (const int32_t scope : scopes) {
    if (sites_of(scope).size() == merged_.size()) return scope;
  }
  return sites_.count() + sets_.add(std::span(merged_).first(std::min(merged_.size(), kLargestSet)));
}

Scopes::ByElement Scopes::trace(Expr node, const std::vector<ByElement>& operands) {
  Indices result(node.size());
  if (node->kind == Kind::kInput) {
    const int32_t first = sites_.first_site.at(node.id);
    for (int32_t i = 0; i < node.size(); ++i) result[i] = sites_.states[first + i] > 1 ? first + i : kNone;
    return std::make_shared<const Indices>(std::move(result));
  }
  // Most nodes are elementwise in one operand, and share its scopes.
  const auto only = std::ranges::max_element(operands);
  const bool alone = std::ranges::all_of(operands, [&](const ByElement& each) { return !each || each == *only; });
  const bool elementwise =
      node->kind == Kind::kView || (node->kind == Kind::kMap && (node->function != Fn::kWhere || node.input(0)->moves));
  if (alone && elementwise && std::ssize(**only) == node.size()) return *only;

  ElementReads reads(node);
  Reads last;
  Indices scopes;
  for (int64_t element = 0; element < node.size(); ++element) {
    const Reads& own = reads(element);
    if (element > 0 && own == last) {
      result[element] = result[element - 1];
      continue;
    }
    scopes.clear();
    for (const Read& read : last = own) {
      for (int64_t i = 0; operands[read.operand] && i < read.count; ++i) {
        const int32_t scope = (*operands[read.operand])[read.first + i * read.stride];
        if (scope != kNone) scopes.push_back(scope);
      }
    }
    result[element] = joined(scopes);
  }
  return std::make_shared<const Indices>(std::move(result));
}

std::vector<Scopes::ByElement> Scopes::of(const Exprs& roots) {
  if (roots.empty()) return {};
  Pool& pool = *roots[0].pool;
  const Ids order = pool.reachable(ids_of(roots), [&](Id id) { return !dependent_[id]; });
  std::unordered_map<Id, std::pair<int32_t, ByElement>> known;  // the uses left, and the scopes
  for (const Expr root : roots) ++known[root.id].first;
  for (const Id id : order) {
    for (const Id input : pool[id].inputs) known[input].first += static_cast<int32_t>(dependent_[id]);
  }
  for (const Id id : order) {
    if (!dependent_[id]) continue;
    std::vector<ByElement> operands;
    for (const Id input : pool[id].inputs) {
      auto& [uses, scopes] = known[input];
      operands.push_back(--uses == 0 ? std::move(scopes) : scopes);
    }
    known[id].second = trace(pool.at(id), operands);
  }
  std::vector<ByElement> result;
  for (const Expr root : roots) result.push_back(known[root.id].second);
  return result;
}

}  // namespace bsm
