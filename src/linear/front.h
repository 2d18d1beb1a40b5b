// The arithmetic of a sparse step. Its rows lie in a small dense front: the pivots' columns, the separator's, and the
// target. Givens rotations, which keep light rows beside heavy ones, leave a row of R for each pivot and some rows
// over.
#pragma once

#include <algorithm>
#include <vector>

#include "elimination/batches.h"
#include "support/numbers.h"

namespace bsm {

// The rotations that a pattern of rows needs. An entry of the front is numbered  row * (width + 1) + column.
struct Front {
  struct Rotation {
    int32_t keeper;  // the entry that takes the length,
    int32_t zeroed;  // and the one that becomes zero
    int32_t later;   // columns after theirs
  };

  // `patterns` lists each row's columns; the first `reduced` columns are brought to triangular form.
  Front(int32_t columns, int32_t pivot_count, int32_t reduced, Lists patterns, std::vector<bool> moving);

  // A step has, for each pivot, a row of R from the diagonal to the target, and a row of moments in the same places:
  // the covariances from its own variance on, and then its mode.
  int32_t place(int32_t pivot, int32_t column) const { return pivot * (width + 1) - pivot * (pivot + 1) / 2 + column; }
  int32_t places() const { return place(pivots, pivots); }
  bool has_backward_work() const { return pivots > 0 || any_moves; }
  int64_t entries() const { return int64_t{rows.size() + pivots} * (width + 1); }
  // Each holds a block of lanes.
  int64_t registers() const { return std::max(entries(), int64_t{width + 2} * (width + 1)) + 4; }

  int32_t width;
  int32_t pivots;
  Lists rows;
  std::vector<bool> moves;  // for each entry of `rows`, whether its adjoint is wanted
  bool any_moves;
  Indices loaded;  // the entries of `rows`
  std::vector<Rotation> rotations;
  Indices factor;   // the entries of the rows of R, by place
  Lists leftovers;  // their columns
  Indices leftover_entries;
  Indices residuals;  // the targets of rows that have nothing else left
};

// Cell c of lane l, in any of the three ranges, is at  first + c * stride + l.
struct FrontBatch {
  int32_t front = 0;
  int64_t lanes = 0;
  int64_t block = 0;
  int64_t stride = 0;
  int64_t first_factor = 0;
  int64_t first_leftover = 0;
  int64_t first_moment = 0;
  AccessTable entries{};
  AccessTable moments{};  // for each column of the separator, its covariances from its own variance on, and its mode
  std::vector<bool> moments_at_hand{};  // those that the batch before, in the backward pass, left in the same registers
  Indices parts{};                      // of each lane, where the integral is wanted part by part
};

struct FrontWork {
  double* cells;
  double* registers;  // in the same buffer as the cells
  const double** sources;
  double** homes;   // like `sources`, scratch for each register
  int64_t low = 0;  // in extended precision, the distance from a covariance to what it lost in rounding
  double* adjoints = nullptr;
  const double* seeds = nullptr;  // for each part
};

struct FrontTotals {
  double smallest_pivot = kInfinity;
  double residual_squares = 0;
};

// Adds  -sum log pivots - |residuals|^2 / 2  to each part's value.
void factorise_fronts(const Front& front, const FrontBatch& batch, const FrontWork& work, double* values,
                      FrontTotals& totals);
// Extends the mode and the covariance from the separators to the pivots, and adds the adjoints of the rows' entries.
// Returns the largest  entry^2 * variance,  which is how far the covariances' rounding is magnified.
double solve_fronts(const Front& front, const FrontBatch& batch, const FrontWork& work);
// The dot product as the sum of two doubles.
std::pair<double, double> extended_dot(const double* first, const double* second, int64_t count);

}  // namespace bsm
