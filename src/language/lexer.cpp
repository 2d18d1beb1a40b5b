#include "language/lexer.h"

#include <algorithm>
#include <charconv>

#include "support/text.h"

namespace bsm {
namespace {

constexpr std::string_view kPairs = "** <= >= == !=";
constexpr std::string_view kSingles = "+-*/@^<>=~()[],:;";

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

class Scanner {
 public:
  Scanner(std::string_view text, int32_t position) : text_(text), at_(position) {}

  Token next() {
    skip_while(is_blank);
    if (peek() == '#') at_ = static_cast<int32_t>(std::min(text_.find_first_of("\r\n", at_), text_.size()));
    begin_ = at_;
    if (at_ == std::ssize(text_)) return token(TokenKind::kEnd);
    if (is_digit(peek()) || (peek() == '.' && is_digit(peek(1)))) return number();
    const Character first = first_character(text_.substr(at_));
    if (starts_name(first.code)) {
      skip_while(continues_name);
      return token(TokenKind::kName);
    }
    const std::string_view pair = text_.substr(at_, 2);
    const size_t found = kPairs.find(pair);
    at_ += pair.size() == 2 && found != std::string_view::npos && found % 3 == 0 ? 2 : first.bytes;
    if (first.code == '\n' || first.code == '\r') return token(TokenKind::kLineEnd);
    if (at_ - begin_ == first.bytes && kSingles.find(pair[0]) == std::string_view::npos) refuse_character(first.code);
    return token(TokenKind::kSymbol);
  }

 private:
  char peek(int32_t ahead = 0) const { return at_ + ahead < std::ssize(text_) ? text_[at_ + ahead] : '\0'; }
  Token token(TokenKind kind) const { return {kind, {begin_, at_}, text_.substr(begin_, at_ - begin_)}; }

  void skip_while(bool (*accepts)(int32_t)) {
    while (at_ < std::ssize(text_)) {
      const Character next = first_character(text_.substr(at_));
      if (!accepts(next.code)) return;
      at_ += next.bytes;
    }
  }

  void skip_digits() {
    while (is_digit(peek())) ++at_;
  }

  Token number() {
    skip_digits();
    if (peek() == '.') ++at_;
    skip_digits();
    const int32_t sign = peek(1) == '+' || peek(1) == '-' ? 1 : 0;
    if (std::string_view("eEdD").find(peek()) != std::string_view::npos && is_digit(peek(1 + sign))) {
      at_ += 1 + sign;
      skip_digits();
    }
    Token result = token(TokenKind::kNumber);
    skip_while([](int32_t code) { return code == '.' || continues_name(code); });
    if (at_ != result.span.end) syntax_error(begin_, fmt::format("'{}' is not a number", token(TokenKind::kName).text));
    std::string digits(result.text);
    std::ranges::replace_if(
        digits, [](char letter) { return letter == 'd' || letter == 'D'; }, 'e');
    if (std::from_chars(digits.data(), digits.data() + digits.size(), result.number).ec != std::errc()) {
      syntax_error(begin_, fmt::format("{} is out of a double's range", result.text));
    }
    return result;
  }

  [[noreturn]] void refuse_character(int32_t code) const {
    const std::string_view shown = text_.substr(begin_, at_ - begin_);
    if (code < 0) syntax_error(begin_, fmt::format("the byte {} is not UTF-8; save the text as UTF-8", shown));
    syntax_error(begin_, fmt::format("'{}' (U+{:04X}) has no meaning here{}", shown, code,
                                     code < 0x80 ? "" : "; operators are ASCII"));
  }

  std::string_view text_;
  int32_t at_;
  int32_t begin_ = 0;
};

}  // namespace

bool Token::is_word(std::string_view keyword) const { return kind == TokenKind::kName && folded(text) == keyword; }

Token read_token(std::string_view text, int32_t position) { return Scanner(text, position).next(); }

void syntax_error(int32_t position, std::string message) {
  throw TextError(Error(Status::kGraphError, "syntax", "", std::move(message)), position);
}

Error located(const Error& error, std::string_view text, int32_t position, std::string_view node) {
  int64_t line = 1;
  int64_t column = 1;
  for (int32_t at = text.starts_with("\xEF\xBB\xBF") ? 3 : 0; at < position;) {
    const auto [code, bytes] = first_character(text.substr(at));
    at += bytes;
    ++column;
    if (code == '\n' || (code == '\r' && !text.substr(at).starts_with('\n'))) {
      ++line;
      column = 1;
    }
  }
  const std::string where = node.empty() ? "" : fmt::format(", in '{}'", node);
  return {error.status, error.reason, node,
          fmt::format("line {}, column {}{}: {}", line, column, where, error.message)};
}

}  // namespace bsm
