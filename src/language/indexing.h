// NumPy's indexing, as one gather for what is fixed and one choice for what moves.
#pragma once

#include <array>

#include "expr/pool.h"
#include "language/hazards.h"

namespace bsm {

struct Subscript {
  enum class Form { kIndex, kSlice, kNewAxis };
  Form form = Form::kIndex;
  Expr index{};
  std::array<Expr, 3> slice{};  // begin, end and step; null where not given
};

// `expression` is the text of the whole, for a refusal.
Expr subscripted(Expr array, std::span<const Subscript> subscripts, std::string_view expression, Hazards& hazards);

}  // namespace bsm
