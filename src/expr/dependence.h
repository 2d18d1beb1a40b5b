// Which elements of its inputs each element of a node reads.
#pragma once

#include <optional>

#include "expr/operation.h"
#include "support/lists.h"

namespace bsm {

class ElementReads {
 public:
  explicit ElementReads(Expr node);
  // Valid until the next call.
  const Reads& operator()(int64_t element);

 private:
  Expr node_;
  Lists sources_;  // of a sum: the elements that each result adds up
  const Array* condition_ = nullptr;
  Reads reads_;
};

enum class Liveness { kCertain, kPossible };

// Calls visit(node, element) for each element that feeds `roots`. Only nodes for which `matters` holds are entered.
void visit_live_elements(const Exprs& roots, Liveness liveness, const std::function<bool(Id)>& matters,
                         const std::function<void(Expr, int64_t)>& visit);

}  // namespace bsm
