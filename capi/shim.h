// What every call of the ABI shares: handles, the one exception wrapper, and checked arguments.
#pragma once

#include <array>
#include <cstring>
#include <memory>
#include <span>
#include <string>

#include "bayesmith/bayesmith.h"
#include "expr/user_function.h"
#include "floating_point.h"
#include "graph/graph.h"
#include "options.h"
#include "sqrtinfo/term.h"
#include "support/logger.h"

namespace bsm::capi {

// A handle starts with a tag, so that one of another type is refused instead of read.
template <class Content, uint64_t kNumber>
struct Handle {
  static constexpr uint64_t kTag = 0x62736D6974680000 + kNumber;
  uint64_t tag = kTag;
  Content content;
};

struct Context {
  // Fixed, so that running out of memory can be reported.
  std::array<char, 1024> message{};
  std::array<char, 64> reason{};
  std::array<char, 1024> node{};
  Options options;
  Logger logger;
  UserFunctions functions;
  std::function<bool(double)> progress;  // returns false to cancel

  MemoryLimit memory() const { return {options.max_bytes}; }
};

}  // namespace bsm::capi

struct bsm_context : bsm::capi::Handle<bsm::capi::Context, 1> {};
struct bsm_values : bsm::capi::Handle<bsm::Values, 2> {};
struct bsm_graph : bsm::capi::Handle<bsm::GraphPtr, 3> {};
struct bsm_sqrtinfo : bsm::capi::Handle<bsm::Term, 4> {};

namespace bsm::capi {

template <class H>
bool is_handle(const H* handle) {
  return handle != nullptr && std::memcmp(handle, &H::kTag, sizeof(uint64_t)) == 0;
}

[[noreturn]] void bad_argument(std::string_view name, std::string_view problem);

template <class H>
auto& use(H* handle, std::string_view name) {
  if (!is_handle(handle)) bad_argument(name, handle == nullptr ? "is NULL" : "is a handle of another type");
  return handle->content;
}

template <class T>
T& result(T* pointer, std::string_view name) {
  if (pointer == nullptr) bad_argument(name, "is NULL");
  return *pointer;
}

template <class H>
void destroy(H* handle) noexcept {
  if (is_handle(handle)) delete handle;
}

// Keeps the exception in flight as the context's last refusal.
bsm_status record_refusal(Context& context) noexcept;

template <class Work>
bsm_status guarded(bsm_context* handle, Work work) noexcept {
  if (!is_handle(handle)) return BSM_INVALID_ARGUMENT;
  Context& context = handle->content;
  const DefaultFloatingPoint floating_point;
  try {
    work(context);
  } catch (...) {
    return record_refusal(context);
  }
  context.message[0] = context.reason[0] = context.node[0] = '\0';
  return BSM_OK;
}

// For a call that makes a handle from what `make` returns.
template <class H, class Make>
bsm_status created(bsm_context* handle, H** out, Make make) noexcept {
  if (out != nullptr) *out = nullptr;
  return guarded(handle, [&](Context& context) {
    H*& made = result(out, "out");
    made = new H{{.content = make(context)}};
  });
}

std::string_view text_in(const char* text, std::string_view name);
std::string name_in(const char* name);
Names names_in(const char* list, std::string_view name);
Layout layout_in(int32_t layout);
bool flag_in(int32_t flag, std::string_view name);
int64_t size_in(int64_t size, std::string_view name);
std::span<const double> numbers_in(const double* numbers, int64_t size, std::string_view name);
void require_size(int64_t size, int64_t expected, std::string_view name);
// Like numbers_in, for an array whose size must be `expected`.
std::span<const double> exactly_in(const double* numbers, int64_t size, int64_t expected, std::string_view name);
Array array_in(const Context& context, const double* numbers, Shape shape, Layout layout, std::string_view name);

// The work on a term holds a few squares of its width.
void require_square_room(const Context& state, int64_t width);

void require_capacity(const void* out, int64_t capacity, int64_t size, std::string_view name);
// A caller's buffer, checked before the work that fills it.
std::span<double> buffer_out(double* out, int64_t capacity, int64_t size, std::string_view name = "out");
void numbers_out(std::span<const double> numbers, double* out, int64_t capacity, std::string_view name = "out");
void array_out(const Array& array, double* out, int64_t capacity, int32_t layout, std::string_view name = "out");
void text_out(std::string_view text, char* out, int64_t capacity, int64_t* length);
void shape_out(const Shape& shape, int64_t* out, int64_t capacity, int32_t* rank);
// Adds all of `values` to `out`, or nothing.
void values_out(Values values, Values& out) noexcept;

}  // namespace bsm::capi
