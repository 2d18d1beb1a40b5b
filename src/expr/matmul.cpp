#include <algorithm>
#include <cmath>

#include "expr/build.h"
#include "expr/operation.h"
#include "expr/operations.h"
#include "linalg/dense.h"

namespace bsm {
namespace {

// Both operands have the result's leading axes.
struct Sizes {
  explicit Sizes(Expr node)
      : rows(node.shape()[node.rank() - 2]),
        depth(node.input(0).shape().back()),
        columns(node.shape().back()),
        batches(node.size() / (rows * columns)) {}
  int64_t rows;
  int64_t depth;
  int64_t columns;
  int64_t batches;
};

bool has_nan(const double* values, int64_t count) {
  return std::any_of(values, values + count, [](double value) { return std::isnan(value); });
}

class MatmulKernel final : public Kernel {
 public:
  explicit MatmulKernel(Sizes sizes) : sizes_(sizes) {}

  void forward(Ports in, double* out) override {
    const auto [rows, depth, columns, batches] = sizes_;
    for (int64_t b = 0; b < batches; ++b) {
      multiply({in[0].value + b * rows * depth}, {in[1].value + b * depth * columns}, rows, depth, columns, 0,
               out + b * rows * columns);
    }
  }

  void backward(Ports in, const double* /*out*/, const double* seed) override {
    const auto [rows, depth, columns, batches] = sizes_;
    for (int64_t b = 0; b < batches; ++b, seed += rows * columns) {
      const double* left = in[0].value + b * rows * depth;
      const double* right = in[1].value + b * depth * columns;
      if (in[0].adjoint != nullptr) {
        double* adjoint = in[0].adjoint + b * rows * depth;
        multiply({seed}, {right, Form::kTransposed}, rows, columns, depth, 0, adjoint);
        skip_unseeded(seed, adjoint, rows * depth, [&](int64_t i, int64_t k, int64_t j) {
          return std::pair(i * sizes_.depth + k, right[k * sizes_.columns + j]);
        });
      }
      if (in[1].adjoint != nullptr) {
        double* adjoint = in[1].adjoint + b * depth * columns;
        multiply({left, Form::kTransposed}, {seed}, depth, rows, columns, 0, adjoint);
        skip_unseeded(seed, adjoint, depth * columns, [&](int64_t i, int64_t k, int64_t j) {
          return std::pair(k * sizes_.columns + j, left[i * sizes_.depth + k]);
        });
      }
    }
  }

 private:
  // BLAS lets a masked NaN through a seed of zero. Where that shows, the product is taken again without those seeds.
  template <class Partial>
  void skip_unseeded(const double* seed, double* adjoint, int64_t count, Partial partial) const {
    if (!has_nan(adjoint, count)) return;
    std::fill_n(adjoint, count, 0.0);
    for (int64_t i = 0; i < sizes_.rows; ++i) {
      for (int64_t j = 0; j < sizes_.columns; ++j) {
        const double weight = seed[i * sizes_.columns + j];
        for (int64_t k = 0; weight != 0 && k < sizes_.depth; ++k) {
          const auto [place, slope] = partial(i, k, j);
          adjoint[place] += weight * slope;
        }
      }
    }
  }

  Sizes sizes_;
};

class Matmul final : public PlainOperation {
 public:
  Matmul() : PlainOperation("@") {}

  std::unique_ptr<Kernel> kernel(Expr node, const std::vector<bool>& /*wanted*/) const override {
    return std::make_unique<MatmulKernel>(Sizes(node));
  }

  void reads(Expr node, int64_t element, Reads& out) const override {
    const auto [rows, depth, columns, batches] = Sizes(node);
    const Read left{0, element / columns * depth, depth, 1};
    const Read right{1, element / (rows * columns) * depth * columns + element % columns, depth, columns};
    for (const auto& [own, other] : {std::pair(left, right), std::pair(right, left)}) {
      if (node.input(other.operand)->moves || !node.input(own.operand)->moves) {
        out.push_back(own);
        continue;
      }
      const Array& weights = value_of(node.input(other.operand));
      for (int64_t k = 0; k < depth; ++k) {
        if (weights[other.first + k * other.stride] != 0) out.push_back({own.operand, own.first + k * own.stride});
      }
    }
  }

  Linearity linearity() const override { return {3, true}; }

  Expr dense_jacobian(Expr node, size_t operand) const override {
    const auto [rows, depth, columns, batches] = Sizes(node);
    if (batches > 1) return {};
    if (operand == 1 && columns == 1) return reshape(node.input(0), {rows, depth});
    return operand == 0 && rows == 1 ? transpose_last(reshape(node.input(1), {depth, columns})) : Expr{};
  }

  std::optional<Entries> sparse_jacobian(Expr node, size_t operand) const override {
    const auto [rows, depth, columns, batches] = Sizes(node);
    const Shape products{batches, rows, columns, depth};
    node.pool->memory.require_doubles(3 * static_cast<double>(element_count(products)),
                                      "the design of a matrix product");
    Indices left = strided_indices(products, {rows * depth, depth, 0, 1});
    Indices right = strided_indices(products, {depth * columns, 0, 1, columns});
    if (operand == 1) std::swap(left, right);
    return Entries{strided_indices({node.size(), depth}, {1, 0}), std::move(left),
                   gather(node.input(1 - operand), std::move(right))};
  }
};

}  // namespace

Expr matmul(Expr left, Expr right) {
  const int64_t right_depth = right.rank() == 0 ? -1 : right.shape()[std::max<int64_t>(right.rank() - 2, 0)];
  if (left.rank() == 0 || left.shape().back() != right_depth) {
    refuse(Status::kGraphError, "shape", "", "the shapes {} and {} do not fit a matrix product",
           shape_text(left.shape()), shape_text(right.shape()));
  }
  const int64_t depth = right_depth;
  const int64_t columns = right.rank() == 1 ? 1 : right.shape().back();
  int64_t rows = left.rank() == 1 ? 1 : left.shape()[left.rank() - 2];
  Shape batch = broadcast_shapes(without_last(left.shape(), 2), without_last(right.shape(), 2));
  Shape result = batch;
  if (left.rank() > 1) result.push_back(rows);
  if (right.rank() > 1) result.push_back(columns);
  if (depth == 0) return filled(*left.pool, result, 0);
  if (right.rank() <= 2) {
    rows = left.size() / depth;
    batch.clear();
    left = reshape(left, {rows, depth});
    right = reshape(right, {depth, columns});
  }
  const Exprs operands{broadcast(left, joined(batch, {rows, depth})),
                       broadcast(right, joined(batch, {depth, columns}))};
  return reshape(call(std::make_shared<Matmul>(), operands, joined(batch, {rows, columns})), result);
}

}  // namespace bsm
