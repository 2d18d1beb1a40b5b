// Gives a node its density: aligns the family's arguments, applies the mask, and checks what can be checked now.
#pragma once

#include "graph/graph.h"

namespace bsm {

// The number of last axes that belong to a parameter itself.
int64_t own_rank(Axes axes);
// The shape of a latent that is declared without one.
Shape shape_of_one_draw(const Family& family, const Exprs& arguments);

// Fills in the node's arguments, terms and checks from its value. `mask` may be null. Refuses bad data.
void set_density(Pool& pool, Node& node, const Family& family, Exprs arguments, Expr mask);
// Refuses a constant parameter that is invalid, and keeps only the checks that depend on the point.
void settle_constant_checks(Pool& pool, Node& node);

}  // namespace bsm
