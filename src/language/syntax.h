// Statements, with their expressions in postfix order so that nothing needs recursion.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "expr/functions.h"
#include "graph/graph.h"
#include "language/lexer.h"

namespace bsm {

enum class ItemKind : uint8_t {
  kNumber,
  kName,
  kOperator,  // `function` of `count` operands
  kSwapped,   // the same with its two operands exchanged
  kNot,
  kMatmul,
  kCall,
  kList,
  kSlice,  // `count` has a bit for each of begin, end and step that is given
  kIndex,  // an array and `count` subscripts
};

struct Item {
  ItemKind kind = ItemKind::kNumber;
  Fn function = Fn::kNegate;
  int32_t count = 0;
  Span token{};  // the number, name or operator itself
  Span whole{};  // with its operands
  double number = 0;
};
using Postfix = std::vector<Item>;

struct Statement {
  NodeKind kind = NodeKind::kLatent;
  std::string name;
  Span whole;
  Span name_span;
  Postfix shape;         // a list, for a latent with brackets
  Postfix expression;    // of a deterministic node, a constraint or a factor
  Postfix distribution;  // a call
  Postfix mask;
};

std::vector<Statement> parse(std::string_view text);

// Reads one expression from `next` on, and leaves there the first token that is not part of it.
Postfix parse_expression(std::string_view text, Token& next);
[[noreturn]] void unexpected(const Token& token, std::string_view wanted);

}  // namespace bsm
