// Statements.
#include "language/syntax.h"

namespace bsm {
namespace {

class StatementParser {
 public:
  explicit StatementParser(std::string_view text) : text_(text) {}

  std::vector<Statement> run() {
    std::vector<Statement> statements;
    try {
      for (advance(); next_.kind != TokenKind::kEnd; advance()) {
        if (at_statement_end()) continue;
        read_statement();
        statements.push_back(std::exchange(statement_, {}));
      }
    } catch (const TextError& error) {
      throw located(error, text_, error.position, statement_.name);
    }
    return statements;
  }

 private:
  Token advance() { return std::exchange(next_, read_token(text_, next_.span.end)); }
  bool at_statement_end() const {
    return next_.kind == TokenKind::kLineEnd || next_.kind == TokenKind::kEnd || next_.is(";");
  }

  void expect(std::string_view symbol) {
    if (!next_.is(symbol)) unexpected(next_, fmt::format("'{}'", symbol));
    advance();
  }

  Postfix expression() { return parse_expression(text_, next_); }

  void read_name() {
    if (next_.kind != TokenKind::kName) {
      unexpected(next_,
                 next_.kind == TokenKind::kSymbol ? "a name (to continue a line, end it with the operator)" : "a name");
    }
    const Token first = next_;
    statement_.name = clean_name(first.text);
    statement_.whole = statement_.name_span = first.span;
    advance();
    if (next_.kind != TokenKind::kName) return;
    if (first.is_word("observe")) {
      statement_.kind = NodeKind::kObserved;
    } else if (first.is_word("constrain")) {
      statement_.kind = NodeKind::kConstraint;
    } else if (first.is_word("factor")) {
      statement_.kind = NodeKind::kFactor;
    } else {
      syntax_error(first.span.begin, fmt::format("'{}' starts no statement{}", first.text,
                                                 suggestion(first.text, Names{"observe", "constrain", "factor"})));
    }
    statement_.name = clean_name(next_.text);
    statement_.name_span = advance().span;
  }

  void read_distribution() {
    expect("~");
    statement_.distribution = expression();
    const Item& last = statement_.distribution.back();
    if (last.kind != ItemKind::kCall)
      syntax_error(last.whole.begin, "expected a family with its arguments, such as normal(0, 1)");
    if (!next_.is_word("where")) return;
    if (statement_.kind == NodeKind::kLatent)
      syntax_error(next_.span.begin, "a latent takes no mask; is 'observe' missing?");
    advance();
    statement_.mask = expression();
  }

  void read_statement() {
    read_name();
    if (statement_.kind == NodeKind::kLatent && next_.is("=")) statement_.kind = NodeKind::kDeterministic;
    if (statement_.kind == NodeKind::kLatent && next_.is("[")) {
      statement_.shape = expression();
      const Item& last = statement_.shape.back();
      if (last.kind != ItemKind::kList) syntax_error(last.token.begin, "expected '~' after the shape");
    }
    const bool defined = statement_.kind == NodeKind::kDeterministic || statement_.kind == NodeKind::kFactor;
    if (defined || statement_.kind == NodeKind::kConstraint) {
      expect(defined ? "=" : ":");
      statement_.expression = expression();
    }
    if (!defined) read_distribution();
    if (!at_statement_end()) unexpected(next_, "the end of the statement");
    statement_.whole.end = next_.span.begin;
  }

  std::string_view text_;
  Token next_;
  Statement statement_;
};

}  // namespace

std::vector<Statement> parse(std::string_view text) { return StatementParser(text).run(); }

}  // namespace bsm
