// The arithmetic of a sparse step. Its rows lie in a small dense front: the pivots' columns, the separator's, and the
// target. Givens rotations, which keep light rows beside heavy ones, leave a row of R for each pivot and some rows over.
#pragma once

#include <vector>

#include "elimination/batches.h"
#include "support/numbers.h"

namespace bsm {

// The rotations that a pattern of rows needs. A register is  row * (width + 1) + column.
struct Front {
  struct Rotation {
    int32_t keeper;  // the registers of the entry that takes the length,
    int32_t zeroed;  // and of the one that becomes zero
    int32_t later;   // columns after theirs
  };

  // `patterns` lists each row's columns; the first `reduced` columns are brought to triangular form.
  Front(int32_t columns, int32_t pivot_count, int32_t reduced, Lists patterns, std::vector<bool> moving);

  // A step's cells: for each pivot its row of R from the diagonal to the target, then for each its covariances with
  // the later columns, then the rows left over.
  int32_t factor_cell(int32_t pivot) const { return pivot * (width + 1) - pivot * (pivot - 1) / 2; }
  int32_t covariance_cell(int32_t pivot, int32_t column) const {
    return factor_cell(pivots) + pivot * (width - 1) - pivot * (pivot - 1) / 2 + column - pivot - 1;
  }
  int32_t leftover_cell() const { return covariance_cell(pivots, pivots + 1); }
  int32_t cells() const { return leftover_cell() + static_cast<int32_t>(leftovers.items().size()); }
  bool has_backward_work() const { return pivots > 0 || any_moves; }
  int64_t forward_registers() const { return int64_t{rows.size() + 1} * (width + 1) + 1; }
  int64_t backward_registers() const { return int64_t{width + 4} * (width + 4); }

  int32_t width;
  int32_t pivots;
  Lists rows;
  std::vector<bool> moves;  // for each entry of `rows`, whether its adjoint is wanted
  bool any_moves;
  Indices loaded;  // the register of each entry of `rows`
  Indices cleared;
  std::vector<Rotation> rotations;
  Indices pivot_rows;  // the first register of each
  Lists leftovers;     // their columns
  Indices leftover_registers;
  Indices residuals;  // registers: the targets of rows that have nothing else left
};

struct FrontBatch {
  int32_t front;
  int64_t lanes;
  int64_t block;
  int64_t first_cell;  // cell c of lane l is at first_cell + c * stride + l
  int64_t stride;
  AccessTable entries;
  // Each column's mode, then each column's variance, then the covariances of the separator's pairs.
  AccessTable moments;
  Indices parts;  // of each lane, where the integral is wanted part by part
};

struct FrontWork {
  double* cells;
  double* low_cells;  // in extended precision, what each variance and covariance lost to rounding; else null
  double* adjoints;   // null if only the moments are wanted
  double* registers;
  const double* seeds;  // for each part
};

struct FrontTotals {
  double smallest_pivot = kInfinity;
  double residual_squares = 0;
};

// Adds  -sum log pivots - |residuals|^2 / 2  to each part's value.
void factorise_fronts(const Front& front, const FrontBatch& batch, const FrontWork& work, double* values, FrontTotals& totals);
// Extends the mode and the covariance from the separators to the pivots, and adds the adjoints of the rows' entries.
// Returns the largest  entry^2 * variance,  which is how far the covariances' rounding is magnified.
double solve_fronts(const Front& front, const FrontBatch& batch, const FrontWork& work);
// The dot product as the sum of two doubles.
std::pair<double, double> extended_dot(const double* first, const double* second, int64_t count);

}  // namespace bsm
