// Operator precedence on explicit stacks.
#include <algorithm>
#include <array>
#include <bit>

#include "language/syntax.h"

namespace bsm {
namespace {

enum Precedence : int { kBracket, kOr, kAnd, kNot, kComparison, kSum, kProduct, kSign, kPower };

struct Infix {
  std::string_view symbol;
  Precedence precedence;
  Fn function;
  ItemKind kind = ItemKind::kOperator;
};

constexpr std::array<Infix, 15> kInfixes{{
    {"or", kOr, Fn::kOr},
    {"and", kAnd, Fn::kAnd},
    {"<", kComparison, Fn::kLess},
    {"<=", kComparison, Fn::kLessEqual},
    {">", kComparison, Fn::kLess, ItemKind::kSwapped},
    {">=", kComparison, Fn::kLessEqual, ItemKind::kSwapped},
    {"==", kComparison, Fn::kEqual},
    {"!=", kComparison, Fn::kNotEqual},
    {"+", kSum, Fn::kAdd},
    {"-", kSum, Fn::kSubtract},
    {"*", kProduct, Fn::kMultiply},
    {"/", kProduct, Fn::kDivide},
    {"@", kProduct, Fn::kMultiply, ItemKind::kMatmul},
    {"^", kPower, Fn::kPower},
    {"**", kPower, Fn::kPower},
}};

class ExpressionParser {
 public:
  ExpressionParser(std::string_view text, Token& next) : text_(text), next_(next) {}

  Postfix run() {
    for (bool wants_operand = true;;) {
      while (next_.kind == TokenKind::kLineEnd && (wants_operand || depth_ > 0)) advance();
      if (wants_operand) {
        wants_operand = read_operand();
      } else if (read_infix() || read_subscript()) {
        wants_operand = true;
      } else if (depth_ > 0) {
        wants_operand = read_separator(true);
      } else {
        emit_operators(kOr);
        return std::move(items_);
      }
    }
  }

 private:
  // An operator that waits for its last operand, or an open bracket.
  struct Pending {
    Item item;
    Precedence precedence;
    std::string_view closer{};
    bool grouping = false;
    int32_t colons = 0;  // in the current subscript
    int32_t slice_parts = 0;
  };

  Token advance() { return std::exchange(next_, read_token(text_, next_.span.end)); }

  void emit(Item item, int32_t operands, int32_t end) {
    item.whole = {item.token.begin, end};
    if (operands > 0) item.whole.begin = std::min(item.whole.begin, spans_[spans_.size() - operands].begin);
    spans_.resize(spans_.size() - operands);
    spans_.push_back(item.whole);
    items_.push_back(item);
  }

  void emit_operators(int lowest) {
    for (; !pending_.empty() && pending_.back().precedence >= lowest; pending_.pop_back()) {
      emit(pending_.back().item, pending_.back().item.count, spans_.back().end);
    }
  }

  void open(Item item, std::string_view closer, bool grouping = false) {
    if (++depth_ > kMaxNesting) {
      throw TextError(
          Error(Status::kOverBudget, "nesting", "", fmt::format("brackets are nested more than {} deep", kMaxNesting)),
          item.token.begin);
    }
    pending_.push_back({item, kBracket, closer, grouping});
  }

  bool starts_operand() const {
    return next_.kind == TokenKind::kName || next_.kind == TokenKind::kNumber || next_.is("(") || next_.is("[") ||
           next_.is("-");
  }

  // Returns whether an operand is still wanted.
  bool read_operand() {
    if (!starts_operand() && !next_.is("+")) {
      if (pending_.empty() || pending_.back().precedence != kBracket || pending_.back().grouping)
        unexpected(next_, "a value");
      return read_separator(false);
    }
    const Token token = advance();
    if (token.is("-")) {
      pending_.push_back({{.kind = ItemKind::kOperator, .count = 1, .token = token.span}, kSign});
    } else if (token.is("(") || token.is("[")) {
      open({.kind = ItemKind::kList, .token = token.span}, token.is("(") ? ")" : "]", token.is("("));
    } else if (token.is_word("not") && starts_operand()) {
      pending_.push_back({{.kind = ItemKind::kNot, .count = 1, .token = token.span}, kNot});
    } else if (token.kind == TokenKind::kName && next_.is("(")) {
      advance();
      open({.kind = ItemKind::kCall, .token = token.span}, ")");
    } else if (!token.is("+")) {
      const ItemKind kind = token.kind == TokenKind::kName ? ItemKind::kName : ItemKind::kNumber;
      emit({.kind = kind, .token = token.span, .number = token.number}, 0, token.span.end);
      return false;
    }
    return true;
  }

  bool read_infix() {
    const std::string symbol = folded(next_.text);
    const auto* infix = std::ranges::find(kInfixes, symbol, &Infix::symbol);
    if (infix == kInfixes.end()) return false;
    emit_operators(infix->precedence + 1);
    if (infix->precedence == kComparison && !pending_.empty() && pending_.back().precedence == kComparison) {
      syntax_error(next_.span.begin, "comparisons do not chain; write 'a < b and b < c'");
    }
    if (infix->precedence != kPower) emit_operators(infix->precedence);
    pending_.push_back(
        {{.kind = infix->kind, .function = infix->function, .count = 2, .token = advance().span}, infix->precedence});
    return true;
  }

  bool read_subscript() {
    if (!next_.is("[")) return false;
    open({.kind = ItemKind::kIndex, .token = advance().span}, "]");
    return true;
  }

  // A colon, a comma or a closing bracket, after an operand or in place of one. Returns whether an operand is wanted.
  bool read_separator(bool has_operand) {
    emit_operators(kOr);
    Pending& bracket = pending_.back();
    const bool subscript = bracket.item.kind == ItemKind::kIndex;
    if (next_.kind == TokenKind::kEnd)
      syntax_error(bracket.item.token.begin, fmt::format("'{}' is missing", bracket.closer));
    if (has_operand) bracket.slice_parts |= 1 << bracket.colons;
    if (subscript && next_.is(":") && bracket.colons < 2) {
      ++bracket.colons;
      advance();
      return true;
    }
    const bool closes = next_.is(bracket.closer);
    if (!closes && (!next_.is(",") || bracket.grouping))
      unexpected(next_, has_operand ? fmt::format("'{}'", bracket.closer) : "a value");
    if (bracket.colons > 0) {
      emit({.kind = ItemKind::kSlice, .count = bracket.slice_parts, .token = next_.span},
           std::popcount(static_cast<uint32_t>(bracket.slice_parts)), next_.span.end);
    }
    const bool has_item = has_operand || bracket.colons > 0;
    if (!has_item && (!closes || (subscript && bracket.item.count == 0))) unexpected(next_, "a value");
    bracket.item.count += static_cast<int32_t>(has_item);
    bracket.colons = bracket.slice_parts = 0;
    const int32_t end = advance().span.end;
    if (!closes) return true;
    if (bracket.grouping) {
      spans_.back() = {bracket.item.token.begin, end};
    } else {
      emit(bracket.item, bracket.item.count + static_cast<int32_t>(subscript), end);
    }
    pending_.pop_back();
    --depth_;
    return false;
  }

  std::string_view text_;
  Token& next_;
  Postfix items_;
  std::vector<Span> spans_;
  std::vector<Pending> pending_;
  int depth_ = 0;
};

}  // namespace

Postfix parse_expression(std::string_view text, Token& next) { return ExpressionParser(text, next).run(); }

void unexpected(const Token& token, std::string_view wanted) {
  const bool ended = token.kind == TokenKind::kEnd || token.kind == TokenKind::kLineEnd;
  syntax_error(token.span.begin, fmt::format("expected {}, found {}", wanted,
                                             ended ? "the end of the line" : fmt::format("'{}'", token.text)));
}

}  // namespace bsm
