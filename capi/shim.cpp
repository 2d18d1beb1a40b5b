#include "shim.h"

#include <algorithm>
#include <new>
#include <stdexcept>

namespace bsm::capi {
namespace {

template <size_t kSize>
void keep(std::string_view text, std::array<char, kSize>& to) {
  size_t bytes = std::min(text.size(), kSize - 1);
  while (bytes < text.size() && bytes > 0 && (text[bytes] & 0xC0) == 0x80) --bytes;
  to[text.copy(to.data(), bytes)] = '\0';
}

bsm_status keep_refusal(Context& context, Status status, std::string_view reason, std::string_view node,
                        std::string_view message) {
  keep(message, context.message);
  keep(reason, context.reason);
  keep(node, context.node);
  return static_cast<bsm_status>(status);
}

}  // namespace

void bad_argument(std::string_view name, std::string_view problem) {
  refuse(Status::kInvalidArgument, "argument", "", "the argument '{}' {}", name, problem);
}

bsm_status record_refusal(Context& context) noexcept {
  constexpr size_t kLongestMessage = 400;
  try {
    try {
      throw;
    } catch (const Error& error) {
      const std::string message = printable(error.message, kLongestMessage);
      context.logger.write(LogLevel::kDebug, message);
      return keep_refusal(context, error.status, error.reason, error.node, message);
    }
  } catch (const std::bad_alloc&) {
    return keep_refusal(context, Status::kOutOfMemory, "out_of_memory", "", "out of memory");
  } catch (const std::exception& error) {
    return keep_refusal(context, Status::kInternalError, "internal", "", error.what());
  } catch (...) {
    return keep_refusal(context, Status::kCallbackFailed, "callback", "", "a callback threw an exception");
  }
}

std::string_view text_in(const char* text, std::string_view name) {
  return {&result(text, name), strnlen(text, kMaxTextBytes + 1)};
}

std::string name_in(const char* name) { return clean_name(text_in(name, "name")); }

Names names_in(const char* list, std::string_view name) { return split_names(text_in(list, name)); }

Layout layout_in(int32_t layout) {
  if (layout != BSM_ROW_MAJOR && layout != BSM_COLUMN_MAJOR)
    bad_argument("layout", "is neither BSM_ROW_MAJOR nor BSM_COLUMN_MAJOR");
  return static_cast<Layout>(layout);
}

bool flag_in(int32_t flag, std::string_view name) {
  if (flag != 0 && flag != 1) bad_argument(name, "must be 0 or 1");
  return flag == 1;
}

int64_t size_in(int64_t size, std::string_view name) {
  if (size < 0) bad_argument(name, "is negative");
  return checked_count(static_cast<double>(size), name);
}

std::span<const double> numbers_in(const double* numbers, int64_t size, std::string_view name) {
  if (size < 0) bad_argument(name, "has a negative size");
  if (size_in(size, name) > 0 && numbers == nullptr) bad_argument(name, "is NULL");
  return {numbers, static_cast<size_t>(size)};
}

void require_size(int64_t size, int64_t expected, std::string_view name) {
  if (size != expected) bad_argument(name, fmt::format("has size {}, not {}", size, expected));
}

std::span<const double> exactly_in(const double* numbers, int64_t size, int64_t expected, std::string_view name) {
  require_size(size, expected, name);
  return numbers_in(numbers, size, name);
}

Array array_in(const Context& context, const double* numbers, Shape shape, Layout layout, std::string_view name) {
  const int64_t size = element_count(shape);
  numbers_in(numbers, size, name);
  context.memory().require_doubles(static_cast<double>(size), name);
  Buffer copy(size);
  read_layout(numbers, layout, shape, copy.data());
  return {std::move(shape), std::move(copy)};
}

void require_square_room(const Context& state, int64_t width) {
  state.memory().require_doubles(4 * static_cast<double>(element_count({width, width})), "a square factor");
}

void require_capacity(const void* out, int64_t capacity, int64_t size, std::string_view name) {
  if (capacity < size) bad_argument(name, fmt::format("has capacity {}, but {} are needed", capacity, size));
  if (out == nullptr && size > 0) bad_argument(name, "is NULL");
}

std::span<double> buffer_out(double* out, int64_t capacity, int64_t size, std::string_view name) {
  require_capacity(out, capacity, size, name);
  return {out, static_cast<size_t>(size)};
}

void numbers_out(std::span<const double> numbers, double* out, int64_t capacity, std::string_view name) {
  std::ranges::copy(numbers, buffer_out(out, capacity, std::ssize(numbers), name).begin());
}

void array_out(const Array& array, double* out, int64_t capacity, int32_t layout, std::string_view name) {
  write_layout(array.data(), array.shape(), layout_in(layout), buffer_out(out, capacity, array.size(), name).data());
}

void text_out(std::string_view text, char* out, int64_t capacity, int64_t* length) {
  if (length != nullptr) *length = std::ssize(text);
  if (out == nullptr && capacity == 0 && length != nullptr) return;
  require_capacity(out, capacity, std::ssize(text) + 1, "text");
  out[text.copy(out, text.size())] = '\0';
}

void shape_out(const Shape& shape, int64_t* out, int64_t capacity, int32_t* rank) {
  result(rank, "rank") = static_cast<int32_t>(shape.size());
  if (out == nullptr && capacity == 0) return;
  require_capacity(out, capacity, std::ssize(shape), "shape");
  std::ranges::copy(shape, out);
}

void values_out(Values values, Values& out) noexcept {
  values.merge(out);
  out = std::move(values);
}

}  // namespace bsm::capi
