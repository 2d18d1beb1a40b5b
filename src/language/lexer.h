// Model text as tokens.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "support/error.h"

namespace bsm {

// Bytes [begin, end) of the text.
struct Span {
  int32_t begin = 0;
  int32_t end = 0;
};

enum class TokenKind { kName, kNumber, kSymbol, kLineEnd, kEnd };

struct Token {
  TokenKind kind = TokenKind::kEnd;
  Span span;
  std::string_view text;
  double number = 0;

  bool is(std::string_view symbol) const { return kind == TokenKind::kSymbol && text == symbol; }
  bool is_word(std::string_view keyword) const;
};

// The token that starts at `position` or after the blanks and the comment there.
Token read_token(std::string_view text, int32_t position);

// An Error that also knows where in the text it arose.
struct TextError : Error {
  TextError(Error error, int32_t at) : Error(std::move(error)), position(at) {}
  int32_t position;
};

[[noreturn]] void syntax_error(int32_t position, std::string message);
// The error with its line, its column and its node in front of its message.
Error located(const Error& error, std::string_view text, int32_t position, std::string_view node);

}  // namespace bsm
