// Cholesky factors and linear solves, over a batch of matrices.
#include <algorithm>
#include <cmath>

#include "expr/build.h"
#include "expr/operation.h"
#include "expr/operations.h"
#include "linalg/dense.h"

namespace bsm {
namespace {

constexpr double kSymmetryTolerance = 1e-8;

// A matrix that only masked elements read may hold anything, and must pass nothing back.
bool unseeded(const double* seed, int64_t count) {
  return std::all_of(seed, seed + count, [](double value) { return value == 0; });
}

bool is_symmetric(const double* matrix, int64_t size) {
  for (int64_t i = 0; i < size; ++i) {
    for (int64_t j = 0; j < i; ++j) {
      const double gap = std::abs(matrix[i * size + j] - matrix[j * size + i]);
      if (gap == 0) continue;
      const double scale = std::sqrt(std::abs(matrix[i * size + i])) * std::sqrt(std::abs(matrix[j * size + j]));
      if (!(gap <= kSymmetryTolerance * scale)) return false;
    }
  }
  return true;
}

class CholeskyKernel final : public Kernel {
 public:
  CholeskyKernel(Expr node, bool wanted)
      : size_(node.shape().back()), total_(node.size()), scratch_(wanted ? size_ * size_ : 0) {}

  void forward(Ports in, double* out) override {
    fault_ = nullptr;
    std::copy_n(in[0].value, total_, out);
    for (double* matrix = out; matrix < out + total_; matrix += size_ * size_) {
      const bool symmetric = is_symmetric(matrix, size_);
      if (symmetric && cholesky(matrix, size_)) continue;
      fault_ = symmetric ? "positive definite" : "symmetric";
      std::fill_n(matrix, size_ * size_, kNaN);
    }
  }

  // L^-T P L^-1, where P mirrors the lower triangle of L' seed, halved.
  void backward(Ports in, const double* out, const double* seed) override {
    const int64_t area = size_ * size_;
    for (int64_t at = 0; at < total_; at += area) {
      double* adjoint = in[0].adjoint + at;
      std::fill_n(adjoint, area, 0.0);
      if (unseeded(seed + at, area)) continue;
      for (int64_t i = 0; i < size_; ++i) std::copy_n(seed + at + i * size_, i + 1, adjoint + i * size_);
      const MatrixView upper{out + at, Form::kTransposed};
      multiply(upper, {adjoint}, size_, size_, size_, 0, scratch_.data());
      for (int64_t i = 0; i < size_; ++i) {
        for (int64_t j = 0; j <= i; ++j) scratch_[j * size_ + i] = scratch_[i * size_ + j] /= 2;
      }
      solve_lower(upper, size_, size_, scratch_.data());
      transpose(scratch_.data(), size_, size_, adjoint);
      solve_lower(upper, size_, size_, adjoint);
    }
  }

  std::optional<Error> failure() const override {
    if (fault_ == nullptr) return std::nullopt;
    return Error(Status::kDomainError, "invalid_parameter", "", fmt::format("a covariance is not {}", fault_));
  }

 private:
  int64_t size_;
  int64_t total_;
  Buffer scratch_;
  const char* fault_ = nullptr;
};

class Cholesky final : public PlainOperation {
 public:
  Cholesky() : PlainOperation("cholesky") {}

  std::unique_ptr<Kernel> kernel(Expr node, const std::vector<bool>& wanted) const override {
    return std::make_unique<CholeskyKernel>(node, wanted[0]);
  }
  void reads(Expr node, int64_t element, Reads& out) const override {
    const int64_t area = node.shape().back() * node.shape().back();
    out.push_back({0, element / area * area, area});
  }
};

// The operands are [batches, size, size] and [batches, size, columns].
class SolveKernel final : public Kernel {
 public:
  SolveKernel(Expr node, bool lower)
      : batches_(node.shape()[0]),
        size_(node.shape()[1]),
        columns_(node.shape()[2]),
        lower_(lower),
        factors_(lower ? 0 : batches_ * size_ * size_),
        pivots_(batches_ * size_, 1),
        solved_(size_ * columns_),
        scratch_(lower ? 0 : size_ * columns_) {}

  void forward(Ports in, double* out) override {
    singular_ = false;
    std::copy_n(in[1].value, batches_ * solved_.size(), out);
    std::copy_n(in[0].value, factors_.size(), factors_.data());
    for (int64_t b = 0; b < batches_; ++b, out += solved_.size()) {
      if (lower_ || lu_factor(factors_.data() + b * size_ * size_, size_, &pivots_[b * size_])) {
        apply(in, b, Form::kPlain, out);
      } else {
        singular_ = true;
        std::fill_n(out, solved_.size(), kNaN);
      }
    }
  }

  void backward(Ports in, const double* out, const double* seed) override {
    const int64_t count = solved_.size();
    for (int64_t b = 0; b < batches_; ++b) {
      std::copy_n(seed + b * count, count, solved_.data());
      const bool silent = unseeded(solved_.data(), count);
      if (!silent) apply(in, b, Form::kTransposed, solved_.data());
      if (in[1].adjoint != nullptr) std::copy_n(solved_.data(), count, in[1].adjoint + b * count);
      if (in[0].adjoint == nullptr) continue;
      double* adjoint = in[0].adjoint + b * size_ * size_;
      multiply({solved_.data()}, {out + b * count, Form::kTransposed}, size_, columns_, size_, 0, adjoint);
      for (int64_t i = 0; i < size_; ++i) {
        for (int64_t j = 0; j < size_; ++j, ++adjoint) *adjoint = silent || (lower_ && j > i) ? 0 : -*adjoint;
      }
    }
  }

  std::optional<Error> failure() const override {
    if (!singular_) return std::nullopt;
    return Error(Status::kDomainError, "invalid_parameter", "", "the matrix given to solve is singular or not finite");
  }

 private:
  void apply(Ports in, int64_t batch, Form form, double* right) {
    const int64_t at = batch * size_ * size_;
    if (lower_) {
      solve_lower({in[0].value + at, form}, size_, columns_, right);
    } else {
      lu_solve({factors_.data() + at, form}, &pivots_[batch * size_], size_, columns_, right, scratch_.data());
    }
  }

  int64_t batches_;
  int64_t size_;
  int64_t columns_;
  bool lower_;
  bool singular_ = false;
  Buffer factors_;
  Indices pivots_;
  Buffer solved_;
  Buffer scratch_;
};

class Solve final : public PlainOperation {
 public:
  explicit Solve(bool lower) : PlainOperation(lower ? "solve_lower" : "solve"), lower_(lower) {}

  std::unique_ptr<Kernel> kernel(Expr node, const std::vector<bool>& /*wanted*/) const override {
    return std::make_unique<SolveKernel>(node, lower_);
  }

  void reads(Expr node, int64_t element, Reads& out) const override {
    const int64_t size = node.shape()[1];
    const int64_t columns = node.shape()[2];
    const int64_t batch = element / (size * columns);
    out.push_back({0, batch * size * size, size * size});
    out.push_back({1, batch * size * columns + element % columns, size, columns});
  }

  Linearity linearity() const override { return {2, true}; }

  // Many small systems stay apart, as entries of the inverse. A single one is solved for the design's columns.
  std::optional<Entries> sparse_jacobian(Expr node, size_t /*operand*/) const override {
    const int64_t batches = node.shape()[0];
    const int64_t size = node.shape()[1];
    const int64_t columns = node.shape()[2];
    if (node.size() == size) return std::nullopt;
    node.pool->memory.require_doubles(3 * static_cast<double>(element_count({node.size(), size})),
                                      "the design of a solve");
    const Expr matrices = node.input(0);
    const Expr inverse =
        call(node->operation, {matrices, broadcast(identity(*node.pool, size), matrices.shape())}, matrices.shape());
    Entries entries;
    Indices places;
    for (int64_t row = 0; row < batches * size; ++row) {
      for (int64_t column = 0; column < columns; ++column) {
        for (int64_t k = 0; k < (lower_ ? row % size + 1 : size); ++k) {
          entries.rows.push_back(static_cast<int32_t>(row * columns + column));
          entries.columns.push_back(static_cast<int32_t>((row / size * size + k) * columns + column));
          places.push_back(static_cast<int32_t>(row * size + k));
        }
      }
    }
    entries.values = gather(inverse, std::move(places));
    return entries;
  }

  Expr apply_to_columns(Expr node, const Exprs& /*origin*/, size_t /*operand*/, Expr columns) const override {
    const Shape batched = joined({1}, columns.shape());
    return reshape(call(node->operation, {node.input(0), reshape(columns, batched)}, batched), columns.shape());
  }

 private:
  bool lower_;
};

int64_t side_of(Expr matrices) {
  if (matrices.rank() < 2 || matrices.shape().back() != matrices.shape()[matrices.rank() - 2]) {
    refuse(Status::kGraphError, "shape", "", "a square matrix is needed, not the shape {}",
           shape_text(matrices.shape()));
  }
  return matrices.shape().back();
}

Expr solve_batches(Expr matrices, Expr right, bool lower) {
  const int64_t size = side_of(matrices);
  if (right.rank() < 2 || right.shape()[right.rank() - 2] != size) {
    refuse(Status::kGraphError, "shape", "", "a matrix of side {} cannot be solved against the shape {}", size,
           shape_text(right.shape()));
  }
  const int64_t columns = right.shape().back();
  const Shape batch = broadcast_shapes(without_last(matrices.shape(), 2), without_last(right.shape(), 2));
  const auto batched = [&](Expr a, int64_t width) {
    return reshape(broadcast(a, joined(batch, {size, width})), {element_count(batch), size, width});
  };
  right = batched(right, columns);
  return reshape(call(std::make_shared<Solve>(lower), {batched(matrices, size), right}, right.shape()),
                 joined(batch, {size, columns}));
}

Expr solve_vectors(Expr matrices, Expr vectors, bool lower) {
  const Expr solved = solve_batches(matrices, reshape(vectors, joined(vectors.shape(), {1})), lower);
  return reshape(solved, without_last(solved.shape(), 1));
}

}  // namespace

Expr cholesky(Expr matrices) {
  side_of(matrices);
  return call(std::make_shared<Cholesky>(), {matrices}, matrices.shape());
}

Expr solve(Expr matrices, Expr right) {
  return right.rank() == 1 ? solve_vectors(matrices, right, false) : solve_batches(matrices, right, false);
}

Expr whiten(Expr lower, Expr vectors) {
  const int64_t size = side_of(lower);
  if (lower.size() != size * size || size == 0) return solve_vectors(lower, vectors, true);
  // One matrix takes all the vectors at once, as columns.
  const Expr columns = transpose_last(reshape(vectors, {vectors.size() / size, size}));
  return reshape(transpose_last(solve_batches(reshape(lower, {size, size}), columns, true)), vectors.shape());
}

}  // namespace bsm
