// Tells an integral that diverges at every point from one that may diverge at some.
#pragma once

#include "expr/pool.h"

namespace bsm {

// A StructureError, naming an unconstrained element, if `integral` has no value wherever the other latents stand.
void refuse_if_always_divergent(Expr integral);

}  // namespace bsm
