#include "expr/call_runner.h"

namespace bsm {

CallRunner::CallRunner(Expr call, const Exprs& inputs, bool extended)
    : operation_(call->operation),
      operands_(*call.pool, inputs, call.inputs()),
      kernel_(operation_->kernel(call, std::vector<bool>(call->inputs.size(), extended))),
      result_(call.size()) {
  for (size_t i = 0; i < call->inputs.size(); ++i) ports_.push_back({operands_.output(i).data()});
}

std::optional<Error> CallRunner::run(const double* point) {
  operands_.run(point);
  kernel_->forward(ports_, result_.data());
  return kernel_->failure();
}

}  // namespace bsm
