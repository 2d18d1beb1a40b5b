// Expressions taken apart into what moves and what does not.
#pragma once

#include <optional>

#include "expr/pool.h"

namespace bsm {

// Element i of the expression is  constant[i] * source[index[i]],  with the source as small as can be found.
struct Factored {
  Expr constant;  // in the expression's shape
  Expr source;
  Indices index;  // empty where the source is one number

  bool common() const { return index.empty(); }
};
Factored factored(Expr a);

// The addends of a sum, each in its shape, with factors and gathers taken inside. Nothing if there are more than
// `most`.
std::optional<Exprs> addends(Expr a, size_t most);

}  // namespace bsm
