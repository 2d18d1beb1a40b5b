// X = R^-1 for a Triangle, and what a gradient needs from it. With F = R'R, F^-1 = X X'.
#pragma once

#include <cstdint>

#include "linalg/triangle.h"
#include "support/array.h"

namespace bsm {

// Where the derivatives of  log integral exp(-|A x - b|^2 / 2) dx  with respect to a Panel go. Any may be null.
struct PanelAdjoint {
  double* matrix = nullptr;
  double* weights = nullptr;  // as many as the panel has
  double* targets = nullptr;
};

// X comes from back substitution, so R X - I is small: A X then stays accurate however ill-conditioned R is.
class Inverse {
 public:
  struct Storage {
    int64_t width;
    int64_t stride;
    Buffer upper;       // X
    Buffer transposed;  // X', filled when a product needs it
    Buffer scratch;
    bool has_transposed = false;
  };

  explicit Inverse(int64_t width);
  static double doubles_needed(int64_t width);

  // Inverts the leading width x width block.
  void compute(const Triangle& triangle);
  const double* row(int64_t index) const { return storage_.upper.data() + index * storage_.stride; }
  int64_t stride() const { return storage_.stride; }

  // Writes F^-1 with this stride, in rows padded to whole vectors; only the upper triangle is meant.
  void covariance(double* out);
  // For a sparse row a, the entries of a F^-1 in its own columns, which ascend.
  void times_covariance(std::span<const int32_t> columns, const double* entries, double* out);
  // With r = b - A mode, the adjoint of A is seed * (r mode' - A F^-1) and that of b is -seed * r.
  void pull_back(const Panel& panel, const double* mode, double seed, const PanelAdjoint& adjoint);

 private:
  Storage storage_;
};

// Solves R x = values in place for the first `count` unknowns, given the others.
void back_substitute(const Triangle& triangle, int64_t count, double* values);

}  // namespace bsm
