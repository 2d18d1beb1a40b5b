// How the integral  log int exp(-|A x - b|^2 / 2) dx  is taken for one pattern of A: batches of sparse steps, and then
// one dense step, the root. A dense block is a plan with only the root.
#pragma once

#include <vector>

#include "elimination/ordering.h"
#include "linalg/triangle.h"
#include "linear/front.h"
#include "support/array.h"

namespace bsm {

// Rows in compressed form. A row's columns ascend; the target, if there is one, comes last as one column past the end.
struct SparseRows {
  Lists columns;
  Indices cells;  // of each entry

  std::span<const int32_t> cells_of(int32_t row) const {
    return std::span(cells).subspan(columns.start(row), columns[row].size());
  }
};

struct GaussianPlan {
  // The first operands are copied to the first cells, end to end. Then come three for each panel: its matrix, its
  // weights and its targets.
  Indices operand_starts{0};
  std::vector<Panel> panels;

  std::vector<Variable> latents;  // name the columns in a refusal
  int32_t columns = 0;
  int32_t sparse_rows = 0;
  int32_t kept = 0;          // the last columns of the root, which are not integrated
  std::vector<bool> tested;  // columns whose pivots may show that the integral diverges; empty if none
  int32_t parts = 1;         // values of the result
  Lists part_cells;          // with several parts, the input cells of each
  int32_t root_part = 0;

  int64_t root_modes = 0;  // first cells
  int64_t root_covariance = 0;
  int64_t first_register = 0;
  int64_t cell_count = 0;  // with the registers
  int64_t most_registers = 0;

  std::vector<Front> fronts;
  std::vector<FrontBatch> batches;

  // The sparse rows of R, for the work that is not batched.
  struct Step {
    int32_t batch;
    int32_t lane;
  };
  Lists step_columns;
  std::vector<Step> steps;

  Indices root_columns;
  SparseRows root_rows;  // over the root's own columns, by their first
  Indices moving_root_rows;

  size_t sparse_operands() const { return operand_starts.size() - 1; }
  double doubles_needed() const;
};

// Each column's place in the order of elimination.
Indices elimination_positions(const Ordering& ordering, int32_t columns);

// Fills in the steps, batches and root of a plan whose operands are set. The columns of `rows` are positions.
// `moves` marks the input cells whose adjoints may be wanted. `column_parts` is empty for a single value.
// An operand for which `orders` is not empty may be put in any order, and gets there the one that the batches read.
void plan_steps(GaussianPlan& plan, const Ordering& ordering, SparseRows rows, const std::vector<bool>& moves,
                const Indices& column_parts, std::vector<Indices>& orders, MemoryLimit memory);

}  // namespace bsm
