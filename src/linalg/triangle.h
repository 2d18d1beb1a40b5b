// The triangular factor of a tall matrix, built by folding rows into it a tile at a time.
#pragma once

#include <cstdint>
#include <vector>

#include "support/array.h"

namespace bsm {

// Dense rows  [0 ... 0, weight * matrix, 0 ... 0 | target]  in padded buffers.
struct Panel {
  const double* matrix = nullptr;  // rows x width, row-major
  int64_t rows = 0;
  int64_t width = 0;
  int64_t first_column = 0;
  const double* weights = nullptr;
  int64_t weight_step = 0;  // 0 where one weight serves every row
  const double* targets = nullptr;
  bool triangular = false;  // row i is zero before its i-th entry

  double weight(int64_t row) const { return weights != nullptr ? weights[row * weight_step] : 1; }
};

// The row stride for a matrix of this many columns: whole vectors, and an odd number of them, so that a column does
// not fall on a few cache sets.
constexpr int64_t padded_stride(int64_t columns) { return (round_up(columns, kMaxLanes) / kMaxLanes | 1) * kMaxLanes; }

// After flush(), [R | z; 0 | rho] has the same Gram matrix as all the rows [A | b] given since clear().
// Squares are not rescaled: a column's norm must lie within about 1e-140 to 1e150.
class Triangle {
 public:
  // `width` does not count the target column. No more than `max_rows` rows are held before they are folded.
  explicit Triangle(int64_t width, int64_t max_rows = INT32_MAX);
  static double doubles_needed(int64_t width);

  void clear();
  void add(const Panel& panel);
  // Whole rows from a buffer in either layout, which need not be padded.
  void add_rows(int64_t rows, const double* matrix, Layout layout, const double* targets);
  // A row of zeros for the caller to fill from column `lead` on. Rows in order of their leads cost least.
  double* add_row(int64_t lead);
  void flush();

  int64_t width() const { return width_; }
  int64_t stride() const { return stride_; }
  double* row(int64_t index) { return factor_.data() + index * stride_; }
  const double* row(int64_t index) const { return factor_.data() + index * stride_; }
  double corner() const { return row(width_)[width_]; }

 private:
  int64_t width_;
  int64_t stride_;
  int64_t capacity_;
  int64_t pending_ = 0;
  bool empty_ = true;
  Buffer factor_;
  Buffer tile_;
  Buffer reflectors_;
  Buffer targets_;  // empty unless the width is whole vectors
  Indices filled_by_caller_;
  Indices leads_;
};

}  // namespace bsm
