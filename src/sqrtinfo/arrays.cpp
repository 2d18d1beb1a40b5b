// Write the input as [M1 M2] = Q [R11 R12; 0 T], with the target as the last column, and B = R11^-1 R12. A function of
// the retained density depends on T through T'T alone, so its adjoint is T S for some symmetric S. Then
//   adjoint(M2) = (M2 - M1 B) S    and    adjoint(M1) = -adjoint(offset) M1 (R11'R11)^-1 - adjoint(M2) B'.
#include "sqrtinfo/arrays.h"

#include <algorithm>
#include <cmath>

#include "linalg/dense.h"
#include "sqrtinfo/stack.h"

namespace bsm {
namespace {

constexpr double kRoundoff = 64 * kEpsilon;

struct Matrix {
  Matrix(int64_t row_count, int64_t column_count)
      : rows(row_count), columns(column_count), entries(element_count({rows, columns})) {}
  double& operator()(int64_t row, int64_t column) { return entries[row * columns + column]; }
  double operator()(int64_t row, int64_t column) const { return entries[row * columns + column]; }

  int64_t rows;
  int64_t columns;
  std::vector<double> entries;
};

template <class Entry>
Matrix tabulate(int64_t rows, int64_t columns, Entry entry) {
  Matrix matrix(rows, columns);
  for (int64_t i = 0; i < rows; ++i) {
    for (int64_t j = 0; j < columns; ++j) matrix(i, j) = entry(i, j);
  }
  return matrix;
}

Matrix transposed(const Matrix& matrix) {
  return tabulate(matrix.columns, matrix.rows, [&](int64_t i, int64_t j) { return matrix(j, i); });
}

Matrix product(const Matrix& left, const Matrix& right) {
  Matrix result(left.rows, right.columns);
  multiply({left.entries.data()}, {right.entries.data()}, left.rows, left.columns, right.columns, 0,
           result.entries.data());
  return result;
}

// upper^-1 right, or upper^-T right
Matrix solved(const Matrix& upper, Matrix right, Form form = Form::kPlain) {
  solve_lower({transposed(upper).entries.data(), form == Form::kPlain ? Form::kTransposed : Form::kPlain}, upper.rows,
              right.columns, right.entries.data());
  return right;
}

// Leaves a row of zeros wherever a retained pivot is roundoff, and returns the first such row, or -1.
int64_t clear_dependent_rows(Stack& stack, const Term& term, int64_t block) {
  Triangle& triangle = stack.finish();
  int64_t first_cleared = -1;
  for (int64_t column = block; column < term.width(); ++column) {
    if (stack.pivot(column) > kRoundoff * term.column_norms[column]) continue;
    double* row = triangle.row(column);
    std::copy(row + column + 1, row + term.width() + 1, triangle.add_row(column + 1) + column + 1);
    std::fill(row + column, row + term.width() + 1, 0.0);
    triangle.flush();
    if (first_cleared < 0) first_cleared = column;
  }
  return first_cleared;
}

struct Factorised {
  Factorised(const Term& term, int64_t block) : stack(term.column_norms, term.rows()) {
    stack.add(term, iota(term.width()));
    residual_row = clear_dependent_rows(stack, term, block);
    // Were the residual folded into the offset, the caller's adjoints could not say how it couples to the directions
    // that the factor lacks.
    Triangle& triangle = stack.finish();
    if (residual_row >= 0)
      std::swap(triangle.row(residual_row)[term.width()], triangle.row(term.width())[term.width()]);
  }

  Stack stack;
  int64_t residual_row;
};

// S for a retained factor R of full rank:  R Sxz = adj z + adj offset z,  and  R Sxx = adj R - z Szx  above the
// diagonal.
Matrix full_rank_weights(const Term& retained, const TermAdjoint& adjoint) {
  const int64_t n = retained.width();
  const Matrix factor = tabulate(n, n, [&](int64_t i, int64_t j) { return retained.factor[i * n + j]; });
  const Matrix cross = solved(factor, tabulate(n, 1, [&](int64_t i, int64_t) {
                                return adjoint.target[i] + adjoint.offset * retained.target[i];
                              }));
  const Matrix upper =
      product(tabulate(n, n,
                       [&](int64_t i, int64_t j) {
                         return j < i ? 0 : adjoint.factor[i * n + j] - retained.target[i] * cross(j, 0);
                       }),
              transposed(factor));
  const Matrix symmetric = tabulate(n, n, [&](int64_t i, int64_t j) { return upper(std::min(i, j), std::max(i, j)); });
  const Matrix inner = solved(factor, transposed(solved(factor, symmetric)));
  return tabulate(n + 1, n + 1, [&](int64_t i, int64_t j) {
    if (i < n && j < n) return inner(i, j);
    return i == j ? -adjoint.offset : cross(std::min(i, j), 0);
  });
}

// Any solution of T S = adjoint serves, since M2 - M1 B vanishes wherever T does.
Matrix deficient_weights(const Term& retained, const TermAdjoint& adjoint, int64_t residual_row) {
  const int64_t n = retained.width();
  const auto augmented = [&](const Array& factor, const Array& target) {
    return tabulate(n + 1, n + 1, [&](int64_t i, int64_t j) {
      if (i == residual_row) return 0.0;
      const int64_t row = i == n ? residual_row : i;
      return j == n ? target[row] : factor[row * n + j];
    });
  };
  Matrix factor = augmented(retained.factor, retained.target);
  if (std::abs(factor(n, n)) <= kRoundoff * norm(retained.target.data(), n, 1)) factor(n, n) = 0;
  for (int64_t i = 0; i <= n; ++i) {
    if (factor(i, i) == 0) factor(i, i) = 1;
  }
  return solved(factor, augmented(adjoint.factor, adjoint.target));
}

}  // namespace

Retained marginalise_arrays(const Term& term, int64_t block) {
  const Factorised factorised(term, block);
  Retained result{factorised.stack.remainder(block, {}), std::vector<double>(term.width())};
  for (int64_t column = 0; column < term.width(); ++column) result.pivots[column] = factorised.stack.pivot(column);
  return result;
}

TermAdjoint pull_back_arrays(const Term& term, int64_t block, const TermAdjoint& retained) {
  const int64_t width = term.width();
  const int64_t rest = width - block + 1;
  Factorised factorised(term, block);
  Stack& stack = factorised.stack;
  stack.require_constrained(block, term.latents);
  const Term remainder = stack.remainder(block, {});
  const Matrix weights = factorised.residual_row < 0
                             ? full_rank_weights(remainder, retained)
                             : deficient_weights(remainder, retained, factorised.residual_row - block);

  const Triangle& triangle = stack.finish();
  const auto factor = [&](int64_t i, int64_t j) { return triangle.row(i)[j] / (j < width ? stack.scale(j) : 1); };
  const Matrix leading = tabulate(block, block, factor);
  const Matrix coupling =
      solved(leading, tabulate(block, rest, [&](int64_t i, int64_t j) { return factor(i, block + j); }));
  const auto input = [&](int64_t i, int64_t j) { return j < width ? term.factor[i * width + j] : term.target[i]; };
  const Matrix first = tabulate(term.rows(), block, input);
  const Matrix explained = product(first, coupling);
  const Matrix of_rest =
      product(tabulate(term.rows(), rest, [&](int64_t i, int64_t j) { return input(i, block + j) - explained(i, j); }),
              weights);
  const Matrix through_rest = product(of_rest, transposed(coupling));
  const Matrix through_pivots = solved(leading, solved(leading, transposed(first), Form::kTransposed));

  const Matrix of_factor = tabulate(term.rows(), width, [&](int64_t i, int64_t j) {
    return j < block ? -retained.offset * through_pivots(j, i) - through_rest(i, j) : of_rest(i, j - block);
  });
  const Matrix of_target = tabulate(term.rows(), 1, [&](int64_t i, int64_t) { return of_rest(i, rest - 1); });
  return {Array({term.rows(), width}, of_factor.entries), Array({term.rows()}, of_target.entries), retained.offset};
}

}  // namespace bsm
