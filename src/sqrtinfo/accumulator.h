// A running term that takes in terms and rows in place.
#pragma once

#include "linalg/triangle.h"
#include "sqrtinfo/term.h"

namespace bsm {

// Adding allocates nothing, and a refused addition changes nothing.
class Accumulator {
 public:
  explicit Accumulator(std::vector<Variable> latents);

  int64_t width() const { return triangle_.width(); }
  // Over any of our latents, in any order.
  void add(const Term& term);
  // Rows over all columns, in the caller's memory.
  void add_rows(int64_t rows, const double* factor, Layout layout, const double* target, double offset);
  Term term();

 private:
  void find_columns(const Term& term);
  void add_offset(double offset);

  std::vector<Variable> latents_;
  Triangle triangle_;
  double offset_ = 0;
  double offset_lost_ = 0;       // to rounding, over a long campaign
  std::vector<double> squares_;  // of the terms' remembered column norms
  std::vector<double> largest_;  // entry of each column
  std::vector<double> incoming_;
  Indices columns_;
};

}  // namespace bsm
