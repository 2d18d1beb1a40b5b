// The proof that expressions are affine in a block, which yields their offsets and designs.
#pragma once

#include <vector>

#include "linear/design.h"

namespace bsm {

// The expression's elements, in row-major order, are offset + design * x.
struct Affine {
  Expr offset;  // free of the block, in the expression's shape
  Design design;
  Expr obstacle{};       // the first operation that is not affine; then the rest means nothing
  bool claimed = false;  // the proof rests on what a user function says of itself
};

// The block's columns are the elements of `members`, end to end. With `trust_all`, every user function counts as linear
// in every argument, for a probe to judge.
std::vector<Affine> affine_forms(const Exprs& roots, const Exprs& members, bool trust_all = false);

}  // namespace bsm
