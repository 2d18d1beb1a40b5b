#include "language/hazards.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "expr/dependence.h"
#include "expr/spelling.h"

namespace bsm {

int32_t Hazards::note_bad_index(double index, int64_t size, std::string_view expression) {
  const auto [entry, fresh] = codes_.try_emplace({std::bit_cast<uint64_t>(index), size, expression.data()},
                                                 static_cast<int32_t>(-1 - std::ssize(bad_indices_)));
  if (fresh) bad_indices_.emplace_back(index, size, expression);
  return entry->second;
}

void Hazards::note_data(Expr data, const std::string& name) {
  if (std::ranges::any_of(value_of(data), [](double value) { return std::isnan(value); }))
    data_with_nan_[data.id] = name;
}

void Hazards::trace(Pool& pool) {
  for (auto id = static_cast<Id>(reads_nan_.size()); id < pool.size(); ++id) {
    const ExprNode& node = pool[id];
    const auto any_input = [&](const std::vector<bool>& marks) {
      return std::ranges::any_of(node.inputs, [&](Id input) { return marks[input]; });
    };
    reads_bad_index_.push_back(any_input(reads_bad_index_) ||
                               (node.kind == Kind::kGather && std::ranges::min(*node.indices) < 0));
    reads_nan_.push_back(any_input(reads_nan_) || data_with_nan_.contains(id));
  }
}

void Hazards::refuse_bad_indices(const Exprs& roots) {
  if (bad_indices_.empty() || roots.empty()) return;
  trace(*roots[0].pool);
  visit_live_elements(
      roots, Liveness::kPossible, [&](Id id) -> bool { return reads_bad_index_[id]; },
      [&](Expr node, int64_t element) {
        if (node->kind != Kind::kGather || (*node->indices)[element] >= 0) return;
        const auto [index, size, expression] = bad_indices_[-1 - (*node->indices)[element]];
        refuse(Status::kGraphError, "index", "", "in {}, {}", printable(tidy(expression), 60),
               bad_index_text(index, size));
      });
}

void Hazards::refuse_nan(const Exprs& roots) {
  if (data_with_nan_.empty() || roots.empty()) return;
  trace(*roots[0].pool);
  visit_live_elements(
      roots, Liveness::kCertain, [&](Id id) -> bool { return reads_nan_[id]; },
      [&](Expr node, int64_t element) {
        if (!node->inputs.empty() || !std::isnan(value_of(node)[element])) return;
        const std::string& name = data_with_nan_.at(node.id);
        refuse(Status::kGraphError, "not_finite", "",
               "{} is nan; to leave out what it feeds, mask it, as in 'where isfinite({})'",
               element_text(name, node.shape(), element), name);
      });
}

}  // namespace bsm
