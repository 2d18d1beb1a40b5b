// The sets that values live in, and the maps onto them from unconstrained space.
#pragma once

#include "graph/family.h"

namespace bsm {

inline constexpr double kUnitTolerance = 1e-8;

struct Condition {
  Expr holds;  // for each element, or for each of the value's leading positions
  const char* rule;
};

// A latent angle lies within pi of 0; data may be any angle.
std::vector<Condition> support_conditions(const Family& family, Expr value, const Exprs& arguments, bool latent);

Shape unconstrained_shape(Support support, const Shape& shape);

struct Constrained {
  Expr value;
  Expr log_jacobian;  // its elements add up; null where it is zero
};
Constrained constrain(Support support, Expr free, const Shape& shape, const Exprs& arguments);
Expr unconstrain(Support support, Expr value, const Exprs& arguments);

// 1 for each entry above the diagonal.
Expr above_diagonal(Pool& pool, int64_t size);

}  // namespace bsm
