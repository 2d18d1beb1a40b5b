// Integration over the leading columns of a bare [R | z], which hands back its pivots instead of judging them, and its
// pullback.
#pragma once

#include <vector>

#include "sqrtinfo/term.h"

namespace bsm {

struct Retained {
  Term term;                   // square and triangular
  std::vector<double> pivots;  // one for each column of the input
};

// The offset is +inf where a pivot of the block is exactly zero.
Retained marginalise_arrays(const Term& term, int64_t block);

struct TermAdjoint {
  Array factor;
  Array target;
  double offset = 0;
};

// Valid for any function of the retained density. Where the retained factor has full rank, only the upper triangle
// of its adjoint is read.
TermAdjoint pull_back_arrays(const Term& term, int64_t block, const TermAdjoint& retained);

}  // namespace bsm
