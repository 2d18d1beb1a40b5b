// Row-major products and factorisations for everything but the Householder kernel. The only calls of BLAS and LAPACKE.
// Sizes come from arrays, which hold at most 2^31 - 1 elements, so they fit LAPACK's integers. Only symmetric_eigen
// allocates.
#pragma once

#include <cstdint>
#include <vector>

namespace bsm {

enum class Form { kPlain, kTransposed };

struct MatrixView {
  const double* entries;
  Form form = Form::kPlain;  // kTransposed: `entries` holds the transpose of the matrix that is meant
};

// out (rows x columns) = keep * out + left (rows x depth) * right (depth x columns)
void multiply(MatrixView left, MatrixView right, int64_t rows, int64_t depth, int64_t columns, double keep,
              double* out);

// Replaces a symmetric matrix, read from its lower triangle, by its lower factor. False if not positive definite.
bool cholesky(double* matrix, int64_t size);
// Replaces right (size x columns) by lower^-1 right, or by lower^-T right.
void solve_lower(MatrixView lower, int64_t size, int64_t columns, double* right);

// False if singular.
bool lu_factor(double* matrix, int64_t size, int32_t* pivots);
// Replaces right by matrix^-1 right, or by matrix^-T right. `scratch` is as large as `right`.
void lu_solve(MatrixView factors, const int32_t* pivots, int64_t size, int64_t columns, double* right, double* scratch);

// Replaces a symmetric matrix by its eigenvectors, as rows, and returns its eigenvalues, ascending; none if that fails.
std::vector<double> symmetric_eigen(double* matrix, int64_t size);

void transpose(const double* from, int64_t rows, int64_t columns, double* to);
double largest_size(const double* entries, int64_t count);
// Without overflow or underflow.
double norm(const double* entries, int64_t count, int64_t stride);

}  // namespace bsm
