#include "language/builtins.h"
#include "shim.h"

using namespace bsm;
using namespace bsm::capi;

bsm_status bsm_register_function(bsm_context* context, const char* name, bsm_shape_callback shape,
                                 bsm_value_callback value, bsm_pullback_callback pullback, void* user,
                                 bsm_release_callback release, int32_t layout, int32_t thread_safe,
                                 int32_t linear_arguments) {
  return guarded(context, [&](Context& state) {
    const std::string own = name_in(name);
    if (!is_name(own) || is_builtin(own))
      bad_argument("name", fmt::format("is '{}', which is {}", own, is_name(own) ? "built in" : "not a name"));
    if (shape == nullptr || value == nullptr) bad_argument(shape == nullptr ? "shape" : "value", "is NULL");
    const auto function = std::make_shared<UserFunction>(
        own, Callbacks{shape, value, pullback, user, layout_in(layout), flag_in(thread_safe, "thread_safe"),
                       static_cast<uint32_t>(linear_arguments)});
    state.functions[folded(own)] = function;
    function->adopt(release);
  });
}
