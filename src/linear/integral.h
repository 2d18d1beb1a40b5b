// From symbolic rows to the expression of their integral over the block.
#pragma once

#include <vector>

#include "linear/design.h"
#include "support/array.h"

namespace bsm {

struct GaussianPlan;

// weight * (design * x + offset) ~ N(0, 1), row by row. Both expressions are flat.
struct RowGroup {
  Design design;
  Expr offset;
  Expr weight;
};

struct IntegralOptions {
  std::vector<Variable> latents{};
  int32_t columns = 0;
  std::vector<bool> improper{};  // by column; may be empty
  std::vector<bool> kept{};      // by column, those that stay; may be empty
  bool by_part = false;          // one value for each connected part, so that discrete latents see them apart
};

struct Integral {
  Expr call;    // its kernel is a Factorisation
  Exprs terms;  // their elements add up to  log int exp(-|rows|^2 / 2) dx;  the call is the first
};

Integral integrate(Pool& pool, std::vector<RowGroup> groups, const IntegralOptions& options);

// The plan of a call that integrate() made, or null for any other expression.
const GaussianPlan* plan_of(Expr call);
std::string plan_summary(const GaussianPlan& plan);

}  // namespace bsm
