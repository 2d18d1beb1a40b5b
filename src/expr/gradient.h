// Reverse-mode differentiation, from expressions to expressions.
#pragma once

#include "expr/pool.h"

namespace bsm {

// The adjoint of each input, in its shape, given the adjoints `seeds` of `outputs`.
Exprs gradient(const Exprs& outputs, const Exprs& seeds, const Exprs& inputs);

// The result's adjoint `seed`, taken back through an elementwise node to one operand but not yet summed to that
// operand's shape. Null where the derivative is zero.
Expr map_adjoint(Expr node, size_t operand, Expr seed);

}  // namespace bsm
