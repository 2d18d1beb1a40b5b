// Operations along the last axis.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "expr/build.h"
#include "expr/operation.h"
#include "expr/operations.h"

namespace bsm {
namespace {

void require_axis(Expr a, std::string_view name) {
  if (a.rank() == 0) refuse(Status::kGraphError, "shape", "", "{} needs an array, not a scalar", name);
}

// An operation that maps each row to a row, through Rule's forward and backward.
template <class Rule>
class RowWise final : public PlainOperation {
 public:
  RowWise() : PlainOperation(Rule::kName) {}

  std::unique_ptr<Kernel> kernel(Expr node, const std::vector<bool>& /*wanted*/) const override {
    return std::make_unique<RowKernel>(node.size(), node.shape().back());
  }
  void reads(Expr node, int64_t element, Reads& out) const override {
    const int64_t length = node.shape().back();
    out.push_back({0, element / length * length, length, 1, Rule::kReadsWholeRow});
  }
  Linearity linearity() const override { return Rule::kLinearity; }

 private:
  class RowKernel final : public Kernel {
   public:
    RowKernel(int64_t size, int64_t length) : size_(size), length_(length) {}
    void forward(Ports in, double* out) override {
      for (int64_t at = 0; at < size_; at += length_) Rule::forward(in[0].value + at, length_, out + at);
    }
    void backward(Ports in, const double* /*out*/, const double* seed) override {
      for (int64_t at = 0; at < size_; at += length_) Rule::backward(seed + at, length_, in[0].adjoint + at);
    }

   private:
    int64_t size_;
    int64_t length_;
  };
};

struct Cumsum {
  static constexpr const char* kName = "cumsum";
  static constexpr Linearity kLinearity{1, true};
  static constexpr bool kReadsWholeRow = false;

  static void forward(const double* row, int64_t length, double* out) { std::partial_sum(row, row + length, out); }
  static void backward(const double* seed, int64_t length, double* adjoint) {
    std::partial_sum(std::reverse_iterator(seed + length), std::reverse_iterator(seed),
                     std::reverse_iterator(adjoint + length));
  }
};

// Takes a row's largest element from each. A softmax does not notice the shift, so the adjoint passes through.
struct BelowPeak {
  static constexpr const char* kName = "softmax";
  static constexpr Linearity kLinearity{};
  static constexpr bool kReadsWholeRow = true;

  static void forward(const double* row, int64_t length, double* out) {
    const double peak = *std::max_element(row, row + length);
    std::transform(row, row + length, out, [&](double value) { return value - peak; });
  }
  static void backward(const double* seed, int64_t length, double* adjoint) { std::copy_n(seed, length, adjoint); }
};

class ConcatKernel final : public Kernel {
 public:
  ConcatKernel(Shape starts, int64_t rows) : starts_(std::move(starts)), rows_(rows) {}

  void forward(Ports in, double* out) override {
    each_piece([&](size_t part, int64_t own, int64_t whole, int64_t length) {
      std::copy_n(in[part].value + own, length, out + whole);
    });
  }
  void backward(Ports in, const double* /*out*/, const double* seed) override {
    each_piece([&](size_t part, int64_t own, int64_t whole, int64_t length) {
      if (in[part].adjoint != nullptr) std::copy_n(seed + whole, length, in[part].adjoint + own);
    });
  }

 private:
  template <class Visit>
  void each_piece(Visit visit) const {
    for (int64_t row = 0; row < rows_; ++row) {
      for (size_t part = 0; part + 1 < starts_.size(); ++part) {
        const int64_t length = starts_[part + 1] - starts_[part];
        visit(part, row * length, row * starts_.back() + starts_[part], length);
      }
    }
  }

  Shape starts_;
  int64_t rows_;
};

class Concat final : public PlainOperation {
 public:
  explicit Concat(Shape starts) : PlainOperation("concat"), starts_(std::move(starts)) {}

  std::unique_ptr<Kernel> kernel(Expr node, const std::vector<bool>& /*wanted*/) const override {
    return std::make_unique<ConcatKernel>(starts_, node.size() / starts_.back());
  }

  void reads(Expr /*node*/, int64_t element, Reads& out) const override {
    const int64_t position = element % starts_.back();
    const size_t part = std::ranges::upper_bound(starts_, position) - starts_.begin() - 1;
    out.push_back({part, element / starts_.back() * (starts_[part + 1] - starts_[part]) + position - starts_[part]});
  }

  Linearity linearity() const override { return {~0U}; }

  std::optional<Entries> sparse_jacobian(Expr node, size_t part) const override {
    const int64_t size = node.input(part).size();
    const Shape shape{node.size() / starts_.back(), starts_[part + 1] - starts_[part]};
    return Entries{strided_indices(shape, {starts_.back(), 1}, starts_[part]), iota(size),
                   filled(*node.pool, {size}, 1)};
  }

 private:
  Shape starts_;
};

}  // namespace

Expr cumsum(Expr a) {
  require_axis(a, "cumsum");
  return call(std::make_shared<RowWise<Cumsum>>(), {a}, a.shape());
}

Expr log_softmax(Expr a) {
  require_axis(a, "softmax");
  const Expr shifted = call(std::make_shared<RowWise<BelowPeak>>(), {a}, a.shape());
  return shifted - log(reduce_to(exp(shifted), joined(without_last(a.shape(), 1), {1})));
}

Expr concat(Exprs parts) {
  Shape leading;
  Shape starts{0};
  for (const Expr part : parts) {
    leading = broadcast_shapes(leading, without_last(part.shape(), 1));
    starts.push_back(starts.back() + (part.rank() == 0 ? 1 : part.shape().back()));
  }
  const Shape shape = joined(leading, {starts.back()});
  std::vector<double> numbers;
  for (size_t i = 0; i < parts.size(); ++i) {
    parts[i] = broadcast(parts[i], joined(leading, {starts[i + 1] - starts[i]}));
    if (parts[i]->kind == Kind::kNumber) numbers.push_back(parts[i]->number);
  }
  if (parts.size() == 1) return parts[0];
  if (numbers.size() == parts.size()) return parts[0].pool->data(Array(shape, numbers));
  return call(std::make_shared<Concat>(std::move(starts)), parts, shape);
}

}  // namespace bsm
