#include <new>

#include "shim.h"

using namespace bsm;
using namespace bsm::capi;

const char* bsm_version(void) { return BSM_VERSION; }

const char* bsm_status_name(bsm_status status) {
  static constexpr std::array kNames{"ok",
                                     "graph_error",
                                     "structure_error",
                                     "not_log_linear",
                                     "over_budget",
                                     "invalid_argument",
                                     "domain_error",
                                     "out_of_memory",
                                     "callback_failed",
                                     "cancelled",
                                     "bad_bytes",
                                     "io_error",
                                     "internal_error"};
  static_assert(kNames.size() == BSM_INTERNAL_ERROR + 1 &&
                static_cast<int>(Status::kInternalError) == BSM_INTERNAL_ERROR);
  return status >= 0 && status < std::ssize(kNames) ? kNames[status] : "unknown";
}

bsm_status bsm_context_create(bsm_context** out) {
  if (out == nullptr) return BSM_INVALID_ARGUMENT;
  const DefaultFloatingPoint floating_point;
  *out = new (std::nothrow) bsm_context();
  return *out != nullptr ? BSM_OK : BSM_OUT_OF_MEMORY;
}

void bsm_context_destroy(bsm_context* context) { destroy(context); }

const char* bsm_context_message(const bsm_context* context) {
  return is_handle(context) ? context->content.message.data() : "the argument 'context' is not a context";
}

const char* bsm_context_reason(const bsm_context* context) {
  return is_handle(context) ? context->content.reason.data() : "argument";
}

const char* bsm_context_node(const bsm_context* context) {
  return is_handle(context) ? context->content.node.data() : "";
}

bsm_status bsm_context_set_option(bsm_context* context, const char* name, double value) {
  return guarded(context, [&](Context& state) { state.options.set(name_in(name), value); });
}

bsm_status bsm_context_get_option(bsm_context* context, const char* name, double* value) {
  return guarded(context, [&](Context& state) { result(value, "value") = state.options.get(name_in(name)); });
}

bsm_status bsm_require_size(bsm_context* context, const char* name, int64_t size, int64_t expected) {
  return guarded(context, [&](Context&) { require_size(size, expected, text_in(name, "name")); });
}

bsm_status bsm_context_set_logger(bsm_context* context, int32_t level, bsm_log_callback callback, void* user) {
  return guarded(context, [&](Context& state) {
    if (level < BSM_LOG_DEBUG || level > BSM_LOG_WARNING) bad_argument("level", "is not one of the BSM_LOG_ levels");
    const auto receiver = [=](LogLevel own, const char* line) { callback(user, static_cast<int32_t>(own), line); };
    state.logger = callback == nullptr ? Logger() : Logger(receiver, static_cast<LogLevel>(level));
  });
}
