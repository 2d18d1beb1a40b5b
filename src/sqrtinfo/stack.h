// Terms stacked over one set of columns and brought to triangular form.
#pragma once

#include <span>
#include <vector>

#include "linalg/triangle.h"
#include "sqrtinfo/term.h"

namespace bsm {

// Appends the term's rows, with its column j at columns[j] and multiplied by scales[columns[j]]. Either may be empty.
void add_term_rows(Triangle& triangle, const Term& term, std::span<const int32_t> columns,
                   std::span<const double> scales);

// The rows and columns from `first` on, with a diagonal that is not negative. The offset absorbs the corner.
Term trailing_term(const Triangle& triangle, int64_t first, std::vector<Variable> latents, double offset,
                   std::span<const double> column_norms, std::span<const double> scales = {});

// Columns of extreme norm are folded in units of a power of two, so that no square overflows or underflows.
class Stack {
 public:
  Stack(std::vector<double> column_norms, int64_t rows);

  void add(const Term& term, std::span<const int32_t> columns);
  // Call after the last add.
  Triangle& finish();

  double scale(int64_t column) const { return scales_.empty() ? 1 : scales_[column]; }
  double pivot(int64_t column) const;
  // Refuses unless each of the first `count` pivots stands. `order` names the columns.
  void require_constrained(int64_t count, std::span<const Variable> order) const;
  // The term that is left once the first `count` columns are integrated out.
  Term remainder(int64_t count, std::vector<Variable> latents) const;

 private:
  std::vector<double> norms_;
  std::vector<double> scales_;
  Triangle triangle_;
  double offset_ = 0;
};

}  // namespace bsm
