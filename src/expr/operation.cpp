#include "expr/operation.h"

#include <algorithm>
#include <numeric>

#include "expr/build.h"

namespace bsm {
namespace {

// Runs an affine kernel once for each column:  out[:, j] = f(origin + columns[:, j]) - f(origin).
// The ports are the inner call's operands, and then the columns.
class ColumnsKernel final : public Kernel {
 public:
  ColumnsKernel(Expr inner, size_t operand, int64_t count, bool through_zero, const std::vector<bool>& wanted)
      : operand_(operand),
        count_(count),
        through_zero_(through_zero),
        argument_(inner.input(operand).size()),
        result_(inner.size()),
        seed_(inner.size()) {
    std::vector<bool> inner_wanted(wanted.begin(), wanted.end() - 1);
    inner_wanted[operand] = wanted.back() || wanted[operand];
    kernel_ = inner->operation->kernel(inner, inner_wanted);
    for (size_t i = 0; i < inner_wanted.size(); ++i) {
      adjoints_.emplace_back(inner_wanted[i] ? inner.input(i).size() : 0);
      ports_.push_back({nullptr, inner_wanted[i] ? adjoints_[i].data() : nullptr});
    }
  }

  void forward(Ports in, double* out) override {
    for (int64_t column = 0; column < count_; ++column) {
      run(in, column);
      for (int64_t i = 0; i < result_.size(); ++i) out[i * count_ + column] = result_[i];
    }
    if (through_zero_) return;
    run(in, count_);
    for (int64_t i = 0; i < result_.size() * count_; ++i) out[i] -= result_[i / count_];
  }

  void backward(Ports in, const double* /*out*/, const double* seed) override {
    for (size_t i = 0; i < ports_.size(); ++i) {
      if (in[i].adjoint != nullptr) std::fill_n(in[i].adjoint, adjoints_[i].size(), 0.0);
    }
    for (int64_t column = 0; column < count_ + (through_zero_ ? 0 : 1); ++column) {
      for (int64_t i = 0; i < seed_.size(); ++i) {
        const double* row = seed + i * count_;
        seed_[i] = column < count_ ? row[column] : -std::accumulate(row, row + count_, 0.0);
      }
      run(in, column);
      kernel_->backward(ports_, result_.data(), seed_.data());
      for (size_t i = 0; i < ports_.size(); ++i) {
        for (int64_t j = 0; in[i].adjoint != nullptr && j < adjoints_[i].size(); ++j)
          in[i].adjoint[j] += adjoints_[i][j];
      }
      if (in.back().adjoint == nullptr || column == count_) continue;
      for (int64_t i = 0; i < argument_.size(); ++i) in.back().adjoint[i * count_ + column] = adjoints_[operand_][i];
    }
  }

  std::optional<Error> failure() const override { return kernel_->failure(); }

 private:
  // Column count_ is the origin.
  void run(Ports in, int64_t column) {
    for (size_t i = 0; i < ports_.size(); ++i) ports_[i].value = in[i].value;
    for (int64_t i = 0; i < argument_.size(); ++i) {
      argument_[i] = in[operand_].value[i] + (column < count_ ? in.back().value[i * count_ + column] : 0);
    }
    ports_[operand_].value = argument_.data();
    kernel_->forward(ports_, result_.data());
  }

  size_t operand_;
  int64_t count_;
  bool through_zero_;
  Buffer argument_;
  Buffer result_;
  Buffer seed_;
  std::unique_ptr<Kernel> kernel_;
  std::vector<Buffer> adjoints_;
  std::vector<Port> ports_;
};

class Columns final : public Operation {
 public:
  Columns(Expr inner, size_t operand)
      : Operation(inner->operation->name()), inner_(inner->operation), shape_(inner.shape()), operand_(operand) {}

  std::unique_ptr<Kernel> kernel(Expr node, const std::vector<bool>& wanted) const override {
    Exprs operands = node.inputs();
    operands.pop_back();
    return std::make_unique<ColumnsKernel>(call(inner_, operands, shape_), operand_, node.shape()[1],
                                           inner_->proves_linearity(), wanted);
  }
  bool differentiable(size_t operand) const override { return inner_->differentiable(operand); }

 private:
  std::shared_ptr<const Operation> inner_;
  Shape shape_;
  size_t operand_;
};

}  // namespace

Expr Operation::rebuild(Expr node, const Exprs& operands) const {
  return call(node->operation, operands, node.shape());
}

void Operation::reads(Expr node, int64_t /*element*/, Reads& out) const {
  for (size_t i = 0; i < node->inputs.size(); ++i)
    out.push_back({.operand = i, .count = node.input(i).size(), .certain = false});
}

Expr Operation::apply_to_columns(Expr node, const Exprs& origin, size_t operand, Expr columns) const {
  Exprs operands = origin;
  // An affine map has one slope everywhere. Taking it at zero loses no digits, and keeps the offset out of the design.
  operands[operand] = filled(*node.pool, origin[operand].shape(), 0);
  operands.push_back(columns);
  return call(std::make_shared<Columns>(node, operand), operands, {node.size(), columns.shape()[1]});
}

}  // namespace bsm
