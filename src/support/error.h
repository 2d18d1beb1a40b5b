// Refusals. Everything below the C ABI throws Error; capi/ turns it into a status.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <utility>

namespace bsm {

// The values are those of the C ABI.
enum class Status : int32_t {
  kOk,
  kGraphError,
  kStructureError,
  kNotLogLinear,
  kOverBudget,
  kInvalidArgument,
  kDomainError,
  kOutOfMemory,
  kCallbackFailed,
  kCancelled,
  kBadBytes,
  kIoError,
  kInternalError,
};

struct Error : std::exception {
  Error(Status code, std::string_view word, std::string_view where, std::string text)
      : status(code), reason(word), node(where), message(std::move(text)) {}
  const char* what() const noexcept override { return message.c_str(); }

  Status status;
  std::string reason;  // one word that a program can branch on
  std::string node;    // empty where no node is concerned
  std::string message;
};

[[noreturn]] void throw_error(Status status, std::string_view reason, std::string_view node, fmt::string_view format,
                              fmt::format_args arguments);

template <class... Args>
[[noreturn]] void refuse(Status status, std::string_view reason, std::string_view node,
                         fmt::format_string<Args...> format, Args&&... arguments) {
  throw_error(status, reason, node, format, fmt::make_format_args(arguments...));
}

}  // namespace bsm
