#include "linalg/dense.h"

#include <cblas.h>

#include <algorithm>
#include <cmath>
#include <complex>

#include "support/numbers.h"

#define LAPACK_COMPLEX_CPP
#define HAVE_LAPACK_CONFIG_H
#include <lapacke.h>

namespace bsm {
namespace {

// Under this many multiplications, entering BLAS costs more than the arithmetic.
constexpr int64_t kSmallWork = 256;

int narrow(int64_t size) { return static_cast<int>(size); }
CBLAS_TRANSPOSE blas_form(Form form) { return form == Form::kPlain ? CblasNoTrans : CblasTrans; }

double entry(MatrixView matrix, int64_t row, int64_t column, int64_t rows, int64_t columns) {
  return matrix.entries[matrix.form == Form::kPlain ? row * columns + column : column * rows + row];
}

// out = keep * out + matrix (rows x columns) * vector
void multiply_vector(MatrixView matrix, const double* vector, int64_t rows, int64_t columns, double keep, double* out) {
  if (matrix.form == Form::kTransposed) std::swap(rows, columns);
  // OpenBLAS scales by `keep` even when it is 0, which would carry a stale NaN along.
  if (keep == 0) std::fill_n(out, matrix.form == Form::kPlain ? rows : columns, 0.0);
  cblas_dgemv(CblasRowMajor, blas_form(matrix.form), narrow(rows), narrow(columns), 1, matrix.entries, narrow(columns),
              vector, 1, keep == 0 ? 1 : keep, out, 1);
}

}  // namespace

void multiply(MatrixView left, MatrixView right, int64_t rows, int64_t depth, int64_t columns, double keep,
              double* out) {
  if (rows * depth * columns < kSmallWork) {
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t column = 0; column < columns; ++column, ++out) {
        double sum = keep == 0 ? 0 : keep * *out;
        for (int64_t k = 0; k < depth; ++k)
          sum += entry(left, row, k, rows, depth) * entry(right, k, column, depth, columns);
        *out = sum;
      }
    }
  } else if (columns == 1) {
    multiply_vector(left, right.entries, rows, depth, keep, out);
  } else if (rows == 1) {
    const Form flipped = right.form == Form::kPlain ? Form::kTransposed : Form::kPlain;
    multiply_vector({right.entries, flipped}, left.entries, columns, depth, keep, out);
  } else {
    cblas_dgemm(CblasRowMajor, blas_form(left.form), blas_form(right.form), narrow(rows), narrow(columns),
                narrow(depth), 1, left.entries, narrow(left.form == Form::kPlain ? depth : rows), right.entries,
                narrow(right.form == Form::kPlain ? columns : depth), keep, out, narrow(columns));
  }
}

bool cholesky(double* matrix, int64_t size) {
  if (size == 0) return true;
  // A row-major lower triangle is a column-major upper one, which spares LAPACKE its transposed copy.
  if (LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', narrow(size), matrix, narrow(size)) != 0) return false;
  for (int64_t row = 0; row < size; ++row) std::fill(matrix + row * size + row + 1, matrix + (row + 1) * size, 0.0);
  return std::isfinite(matrix[size * size - 1]);
}

void solve_lower(MatrixView lower, int64_t size, int64_t columns, double* right) {
  if (size * size * columns >= kSmallWork) {
    cblas_dtrsm(CblasRowMajor, CblasLeft, CblasLower, blas_form(lower.form), CblasNonUnit, narrow(size),
                narrow(columns), 1, lower.entries, narrow(size), right, narrow(columns));
    return;
  }
  const auto nth = [&](int64_t step) { return lower.form == Form::kPlain ? step : size - 1 - step; };
  for (int64_t step = 0; step < size; ++step) {
    const int64_t row = nth(step);
    for (int64_t column = 0; column < columns; ++column) {
      double rest = right[row * columns + column];
      for (int64_t k = 0; k < step; ++k)
        rest -= entry(lower, row, nth(k), size, size) * right[nth(k) * columns + column];
      right[row * columns + column] = rest / lower.entries[row * size + row];
    }
  }
}

// LAPACK sees the transpose of our matrix, so the forms below are swapped.
bool lu_factor(double* matrix, int64_t size, int32_t* pivots) {
  if (!all_finite(matrix, size * size)) return false;
  // The recursive form: OpenBLAS's threaded dgetrf needs more stack than a small thread has.
  return size == 0 ||
         LAPACKE_dgetrf2_work(LAPACK_COL_MAJOR, narrow(size), narrow(size), matrix, narrow(size), pivots) == 0;
}

void lu_solve(MatrixView factors, const int32_t* pivots, int64_t size, int64_t columns, double* right,
              double* scratch) {
  if (size == 0 || columns == 0) return;
  transpose(right, size, columns, scratch);
  LAPACKE_dgetrs_work(LAPACK_COL_MAJOR, factors.form == Form::kPlain ? 'T' : 'N', narrow(size), narrow(columns),
                      factors.entries, narrow(size), pivots, scratch, narrow(size));
  transpose(scratch, columns, size, right);
}

std::vector<double> symmetric_eigen(double* matrix, int64_t size) {
  if (size == 0 || !all_finite(matrix, size * size)) return {};
  std::vector<double> values(size);
  std::vector<double> work(3 * size);
  const int code = LAPACKE_dsyev_work(LAPACK_COL_MAJOR, 'V', 'U', narrow(size), matrix, narrow(size), values.data(),
                                      work.data(), narrow(3 * size));
  return code == 0 ? values : std::vector<double>();
}

void transpose(const double* from, int64_t rows, int64_t columns, double* to) {
  if (rows == 0 || columns == 0) return;
  cblas_domatcopy(CblasRowMajor, CblasTrans, narrow(rows), narrow(columns), 1, from, narrow(columns), to, narrow(rows));
}

double largest_size(const double* entries, int64_t count) {
  return count == 0 ? 0 : std::abs(entries[cblas_idamax(narrow(count), entries, 1)]);
}

double norm(const double* entries, int64_t count, int64_t stride) {
  return count == 0 ? 0 : cblas_dnrm2(narrow(count), entries, narrow(stride));
}

}  // namespace bsm
