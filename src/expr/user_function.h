// A function of the host's, called from the model text.
#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "expr/operation.h"

namespace bsm {

// The callbacks of the C ABI, which documents them.
struct Callbacks {
  int32_t (*shape)(void*, int32_t, const int32_t*, const int64_t*, int32_t*, int64_t*) = nullptr;
  int32_t (*value)(void*, int32_t, const int32_t*, const int64_t*, const double* const*, double*, int64_t) = nullptr;
  int32_t (*pullback)(void*, int32_t, const int32_t*, const int64_t*, const double* const*, const double*, int64_t,
                      double* const*) = nullptr;
  void* user = nullptr;
  Layout layout = Layout::kRowMajor;
  bool thread_safe = false;
  uint32_t linear_arguments = 0;
};

class UserFunction final : public Operation {
 public:
  UserFunction(std::string name, const Callbacks& callbacks) : Operation(std::move(name)), callbacks_(callbacks) {}
  UserFunction(const UserFunction&) = delete;
  UserFunction& operator=(const UserFunction&) = delete;
  ~UserFunction() override;

  // From here on the user pointer is ours to release.
  void adopt(void (*release)(void*)) { release_ = release; }
  Shape result_shape(const Exprs& arguments) const;

  std::unique_ptr<Kernel> kernel(Expr node, const std::vector<bool>& wanted) const override;
  Linearity linearity() const override { return {callbacks_.linear_arguments}; }
  bool proves_linearity() const override { return false; }

 private:
  class HostKernel;

  template <class Callback, class... Arguments>
  void invoke(std::string_view role, Callback callback, Arguments... arguments) const;

  Callbacks callbacks_;
  void (*release_)(void*) = nullptr;
  mutable std::mutex turn_;
};

// By folded name.
using UserFunctions = std::map<std::string, std::shared_ptr<const UserFunction>, std::less<>>;

}  // namespace bsm
