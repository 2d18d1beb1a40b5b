// Sums, integrals and moments of square-root terms.
#pragma once

#include "sqrtinfo/term.h"

namespace bsm {

// The sum of two log densities, over the union of their latents; the first term's come first.
Term combine(const Term& first, const Term& second);

// The integral over `block`. A direction that the term does not constrain is a StructureError.
Term marginalise(const Term& term, const Names& block);

// These exist only where the term constrains every direction.
std::vector<double> mean(const Term& term);
Array covariance(const Term& term);

}  // namespace bsm
