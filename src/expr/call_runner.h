// One call made outside a Program, for a caller that wants more of its kernel than the value.
#pragma once

#include "expr/program.h"

namespace bsm {

class CallRunner {
 public:
  // `inputs` are what the call's operands depend on. `extended` asks for the workspace of a backward pass too.
  CallRunner(Expr call, const Exprs& inputs, bool extended);

  // Returns the kernel's failure, if it has one.
  std::optional<Error> run(const double* point);
  std::span<const double> result() const { return {result_.data(), static_cast<size_t>(result_.size())}; }

  template <class Interface>
  Interface& kernel() const {
    return dynamic_cast<Interface&>(*kernel_);
  }

 private:
  std::shared_ptr<const Operation> operation_;
  Program operands_;
  std::unique_ptr<Kernel> kernel_;
  std::vector<Port> ports_;
  Buffer result_;
};

}  // namespace bsm
