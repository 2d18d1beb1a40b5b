// An operation on whole arrays: its kernel with the pullback, its dependence rule and its affine rule.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "expr/pool.h"

namespace bsm {

// One input of a kernel. Both buffers are padded. `adjoint` is null where no gradient is wanted.
struct Port {
  const double* value = nullptr;
  double* adjoint = nullptr;
};
using Ports = std::span<const Port>;

// An operation at work in one program. It owns its workspace and allocates nothing once made.
class Kernel {
 public:
  virtual ~Kernel() = default;
  // Where there is no answer at this point, the kernel writes NaN and failure() says why.
  virtual void forward(Ports in, double* out) = 0;
  // Follows forward() on the same inputs, and leaves each wanted adjoint, which forward() may have begun.
  virtual void backward(Ports in, const double* out, const double* seed) = 0;
  virtual std::optional<Error> failure() const { return std::nullopt; }
};

// The elements first, first + stride, ... of one operand.
struct Read {
  size_t operand = 0;
  int64_t first = 0;
  int64_t count = 1;
  int64_t stride = 1;
  bool certain = true;  // false where the point decides whether they are used

  bool operator==(const Read&) const = default;
};
using Reads = std::vector<Read>;

// A linear map with a fixed pattern: out[rows[i]] += values[i] * in[columns[i]].
struct Entries {
  Indices rows;
  Indices columns;
  Expr values;
};

class Operation {
 public:
  explicit Operation(std::string name) : name_(std::move(name)) {}
  virtual ~Operation() = default;

  const std::string& name() const { return name_; }
  // Whether two calls on the same operands are one call.
  virtual bool same_as(const Operation& other) const { return this == &other; }
  // `node` is the call. `wanted` marks the operands whose adjoints will be asked for; it is all false without a
  // gradient.
  virtual std::unique_ptr<Kernel> kernel(Expr node, const std::vector<bool>& wanted) const = 0;
  virtual bool differentiable(size_t /*operand*/) const { return true; }
  // The call on other operands of the same shapes.
  virtual Expr rebuild(Expr node, const Exprs& operands) const;

  // Appends what one element of the result reads. By default it may read everything.
  virtual void reads(Expr node, int64_t element, Reads& out) const;

  virtual Linearity linearity() const { return {}; }
  // False where linearity() is only a claim, which a probe must check.
  virtual bool proves_linearity() const { return true; }
  // The derivative in a linear operand, in the first of three forms that the operation offers: as a matrix,
  virtual Expr dense_jacobian(Expr /*node*/, size_t /*operand*/) const { return {}; }
  // as entries,
  virtual std::optional<Entries> sparse_jacobian(Expr /*node*/, size_t /*operand*/) const { return std::nullopt; }
  // or applied to each column of a matrix. `origin` holds the operands with the block at zero.
  virtual Expr apply_to_columns(Expr node, const Exprs& origin, size_t operand, Expr columns) const;

 private:
  std::string name_;
};

// An operation that its name and its operands' shapes define.
class PlainOperation : public Operation {
 public:
  using Operation::Operation;
  bool same_as(const Operation& other) const override {
    return dynamic_cast<const PlainOperation*>(&other) != nullptr && other.name() == name();
  }
};

}  // namespace bsm
