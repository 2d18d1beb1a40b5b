// A log-quadratic in square-root form over named latents:  log L(x) = offset - |R x - z|^2 / 2.
#pragma once

#include <span>
#include <vector>

#include "support/array.h"
#include "support/text.h"

namespace bsm {

struct Term {
  std::vector<Variable> latents;  // in column order
  Array factor;                   // R: rows x width
  Array target;                   // z
  double offset = 0;
  // The norm that each column had before anything was integrated out: what a pivot is judged against.
  std::vector<double> column_norms;

  int64_t rows() const { return target.size(); }
  int64_t width() const { return std::ssize(column_norms); }
};

// Refuses repeated names and entries that are not finite.
Term make_term(std::vector<Variable> latents, Array factor, Array target, double offset);
Term null_term(std::vector<Variable> latents);

double log_prob(const Term& term, std::span<const double> point);
Array information(const Term& term);

// Whether a pivot is information, rather than the roundoff of a column with this norm.
inline bool pivot_stands(double pivot, double column_norm) { return pivot > kSqrtEpsilon * column_norm; }
bool pivots_are_finite(std::span<const double> pivots);
// With no columns to compare with, bare pivots are judged against the largest of them.
bool pivots_constrain_block(std::span<const double> pivots, int64_t block);

}  // namespace bsm
