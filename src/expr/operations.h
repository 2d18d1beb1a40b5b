// The built-in operations on whole arrays. Leading axes broadcast.
#pragma once

#include <optional>

#include "expr/pool.h"

namespace bsm {

// NumPy's @.
Expr matmul(Expr left, Expr right);
// The lower factor. NaN, and a failure, where a matrix is not symmetric and positive definite.
Expr cholesky(Expr matrices);
// matrices^-1 right, where `right` is one vector or [..., n, columns].
Expr solve(Expr matrices, Expr right);
// lower^-1 v for each vector v on the last axis.
Expr whiten(Expr lower, Expr vectors);

// Along the last axis.
Expr cumsum(Expr a);
Expr log_softmax(Expr a);
// Along the last axis; a scalar counts as one element.
Expr concat(Exprs parts);

// options[..., indices[0], indices[1], ...], where the indices may move. They broadcast with the leading axes.
Expr choose(Expr options, const Exprs& indices);
bool is_choice(Expr node);

// Vectors that are chosen whole from a table, as in  probabilities[a, b].
struct ChosenRows {
  Expr table;  // [leading..., the vectors' axis, choices...]
  Exprs indices;

  int64_t axis() const { return table.rank() - std::ssize(indices) - 1; }
  // Each vector's entry at `place`, as one choice, so that no vector is built. A fixed `place` must be in range.
  Expr entries(Expr place) const;
};
std::optional<ChosenRows> chosen_rows(Expr vectors);

}  // namespace bsm
