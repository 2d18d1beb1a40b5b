// A symbolic design: a linear map from the block's columns to some rows, whose entries are expressions of the other
// latents. It is a sum of pieces, each dense or of a fixed sparse pattern.
#pragma once

#include <vector>

#include "expr/operation.h"

namespace bsm {

// diag(row_scale) * matrix * diag(column_scale), over every row. The scales are flat, and may be broadcasts.
struct DensePiece {
  Expr matrix;
  Indices columns;
  Expr row_scale;
  Expr column_scale;
  bool triangular = false;  // row i is zero before its i-th entry

  Expr scaled_matrix() const;
};

struct Design {
  int64_t rows = 0;
  std::vector<Entries> sparse{};  // each sorted by row
  std::vector<DensePiece> dense{};

  bool empty() const { return sparse.empty() && dense.empty(); }
  size_t pieces() const { return sparse.size() + dense.size(); }
};

void add_into(Design& total, Design addend);
// Each row times its element of `factors`. With `selects`, a factor of zero also clears whatever the row holds.
Design scale_rows(Design design, Expr factors, bool selects);
// Row i of the result is row sources[i], or empty where that is negative.
Design pick_rows(const Design& design, const Indices& sources);
// map * design
Design compose(const Entries& map, int64_t rows, const Design& design);
Design compose(Expr matrix, const Design& design);

Entries entries_of(const DensePiece& piece);
// The pieces as one, sorted by row and column, with each place once.
Entries merged(std::vector<Entries> pieces);
// Merges pieces where there are so many that each later operation would pay for it.
void limit_pieces(Design& design);

// Ascending.
Indices columns_of(const Design& design);
// [rows, width], where the block's column j goes to place(j).
Expr dense_matrix(const Design& design, int64_t width, const std::function<int32_t(int32_t)>& place);
// The design over just the columns that it has, in the order of columns_of.
Expr compact_matrix(const Design& design, const Indices& columns);
// design * x, or |design| * |x|. Null for an empty design.
Expr apply(const Design& design, Expr x, bool absolute = false);

}  // namespace bsm
