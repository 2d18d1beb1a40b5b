// The built-in operations on whole arrays. Leading axes broadcast.
#pragma once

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

}  // namespace bsm
