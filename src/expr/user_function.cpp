#include "expr/user_function.h"

#include <algorithm>

namespace bsm {
namespace {

// The arguments' shapes as the callbacks take them: kMaxRank sizes for each, filled up with ones.
struct ShapeTable {
  explicit ShapeTable(const Exprs& arguments)
      : count(static_cast<int32_t>(arguments.size())), sizes(arguments.size() * kMaxRank, 1) {
    for (const Expr argument : arguments) {
      std::ranges::copy(argument.shape(), sizes.begin() + std::ssize(ranks) * kMaxRank);
      ranks.push_back(static_cast<int32_t>(argument.rank()));
    }
  }
  int32_t count;
  Indices ranks;
  Shape sizes;
};

// An array as the host sees it: our own memory where the layouts agree, else a copy.
class HostArray {
 public:
  HostArray(const Shape& shape, Layout layout)
      : shape_(shape),
        size_(element_count(shape)),
        copied_(layout == Layout::kColumnMajor && shape.size() > 1),
        copy_(copied_ ? size_ : 0) {}

  int64_t size() const { return size_; }
  const double* show(const double* ours) {
    if (copied_) write_layout(ours, shape_, Layout::kColumnMajor, copy_.data());
    return copied_ ? copy_.data() : ours;
  }
  double* lend(double* ours) {
    double* theirs = copied_ ? copy_.data() : ours;
    std::fill_n(theirs, size_, 0.0);
    return theirs;
  }
  void collect(double* ours) const {
    if (copied_) read_layout(copy_.data(), Layout::kColumnMajor, shape_, ours);
  }

 private:
  Shape shape_;
  int64_t size_;
  bool copied_;
  Buffer copy_;
};

}  // namespace

template <class Callback, class... Arguments>
void UserFunction::invoke(std::string_view role, Callback callback, Arguments... arguments) const {
  std::unique_lock lock(turn_, std::defer_lock);
  if (!callbacks_.thread_safe) lock.lock();
  const int32_t code = callback(callbacks_.user, arguments...);
  if (code == static_cast<int32_t>(Status::kDomainError)) {
    refuse(Status::kDomainError, "callback", "", "the {} of '{}' has no answer at this point", role, name());
  }
  if (code != 0)
    refuse(Status::kCallbackFailed, "callback", "", "the {} of '{}' failed with code {}", role, name(), code);
}

class UserFunction::HostKernel final : public Kernel {
 public:
  HostKernel(const UserFunction& function, Expr node)
      : function_(function),
        shapes_(node.inputs()),
        result_(node.shape(), function.callbacks_.layout),
        values_(shapes_.count),
        adjoints_(shapes_.count) {
    for (const Expr argument : node.inputs()) {
      arguments_.emplace_back(argument.shape(), function.callbacks_.layout);
      argument_adjoints_.emplace_back(argument.shape(), function.callbacks_.layout);
    }
  }

  void forward(Ports in, double* out) override {
    for (size_t i = 0; i < in.size(); ++i) values_[i] = arguments_[i].show(in[i].value);
    function_.invoke("value", function_.callbacks_.value, shapes_.count, shapes_.ranks.data(), shapes_.sizes.data(),
                     values_.data(), result_.lend(out), result_.size());
    result_.collect(out);
  }

  void backward(Ports in, const double* /*out*/, const double* seed) override {
    if (function_.callbacks_.pullback == nullptr) {
      refuse(Status::kGraphError, "no_pullback", "",
             "the gradient needs a pullback for '{}', which was registered without one", function_.name());
    }
    for (size_t i = 0; i < in.size(); ++i)
      adjoints_[i] = in[i].adjoint != nullptr ? argument_adjoints_[i].lend(in[i].adjoint) : nullptr;
    function_.invoke("pullback", function_.callbacks_.pullback, shapes_.count, shapes_.ranks.data(),
                     shapes_.sizes.data(), values_.data(), result_.show(seed), result_.size(), adjoints_.data());
    for (size_t i = 0; i < in.size(); ++i) {
      if (in[i].adjoint != nullptr) argument_adjoints_[i].collect(in[i].adjoint);
    }
  }

 private:
  const UserFunction& function_;
  ShapeTable shapes_;
  HostArray result_;
  std::vector<HostArray> arguments_;
  std::vector<HostArray> argument_adjoints_;
  std::vector<const double*> values_;
  std::vector<double*> adjoints_;
};

UserFunction::~UserFunction() {
  if (release_ != nullptr) release_(callbacks_.user);
}

Shape UserFunction::result_shape(const Exprs& arguments) const {
  const ShapeTable table(arguments);
  int32_t rank = 0;
  Shape shape(kMaxRank, 1);
  invoke("shape rule", callbacks_.shape, table.count, table.ranks.data(), table.sizes.data(), &rank, shape.data());
  shape.resize(std::clamp(rank, 0, kMaxRank));
  if (rank != std::ssize(shape) || std::ranges::any_of(shape, [](int64_t size) { return size < 0; })) {
    refuse(Status::kCallbackFailed, "callback", "", "the shape rule of '{}' gave rank {} and sizes {}", name(), rank,
           shape_text(shape));
  }
  return shape;
}

std::unique_ptr<Kernel> UserFunction::kernel(Expr node, const std::vector<bool>& /*wanted*/) const {
  return std::make_unique<HostKernel>(*this, node);
}

}  // namespace bsm
