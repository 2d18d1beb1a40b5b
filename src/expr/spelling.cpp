#include "expr/spelling.h"

#include <fmt/format.h>

#include <cmath>
#include <variant>

#include "expr/operation.h"
#include "support/text.h"

namespace bsm {
namespace {

constexpr size_t kBriefBytes = 60;

using Piece = std::variant<Id, std::string>;

std::string number_text(double value) {
  if (std::isnan(value)) return "(0 / 0)";
  if (std::isinf(value)) return value > 0 ? "(1 / 0)" : "(-1 / 0)";
  return value < 0 ? fmt::format("({})", value) : fmt::format("{}", value);
}

template <class Numbers>
std::string list_text(const Numbers& numbers) {
  Names items;
  for (const double number : numbers) items.push_back(number_text(number));
  return "[" + join_names(items) + "]";
}

std::string dimensions(const Shape& shape) {
  return shape.empty() ? ")" : fmt::format(", {})", fmt::join(shape, ", "));
}

std::vector<Piece> called(std::string_view name, const Ids& inputs) {
  std::vector<Piece> pieces;
  for (const Id input : inputs) {
    pieces.emplace_back(pieces.empty() ? std::string(name) + "(" : ", ");
    pieces.emplace_back(input);
  }
  pieces.emplace_back(")");
  return pieces;
}

std::vector<Piece> map_pieces(const ExprNode& node) {
  const std::string name = rules_of(node.function).name;
  const Id first = node.inputs[0];
  if (node.function == Fn::kNegate) return {"(-", first, ")"};
  if (node.function == Fn::kSquare) return {"(", first, " ^ 2)"};
  if (node.function == Fn::kSoftplus) return {"(-log(logistic(-", first, ")))"};
  const bool infix = !is_name(name) || node.function == Fn::kAnd || node.function == Fn::kOr;
  return infix ? std::vector<Piece>{"(", first, " " + name + " ", node.inputs[1], ")"} : called(name, node.inputs);
}

std::vector<Piece> pieces_of(const Pool& pool, Id id) {
  const ExprNode& node = pool[id];
  if (node.kind == Kind::kNumber && node.shape->empty()) return {number_text(node.number)};
  if (!node.spelling.empty())
    return {is_name(node.spelling) ? std::string(node.spelling) : "(" + tidy(node.spelling) + ")"};
  const auto flat = [&] { return fmt::format(", {})", pool[node.inputs[0]].size); };
  switch (node.kind) {
    case Kind::kNumber:
      return {"reshape(" + number_text(node.number) + dimensions(*node.shape)};
    case Kind::kData: {
      const std::string list = list_text(*pool.known_value(id));
      return {node.shape->size() == 1 ? list : "reshape(" + list + dimensions(*node.shape)};
    }
    case Kind::kMap:
      return map_pieces(node);
    case Kind::kBroadcast:
      return {node.inputs[0]};
    case Kind::kView:
      if (node.size == pool[node.inputs[0]].size) return {"reshape(", node.inputs[0], dimensions(*node.shape)};
      return {"reshape(reshape(", node.inputs[0],
              fmt::format("{}[{}:{}]{}", flat(), node.offset, node.offset + node.size, dimensions(*node.shape))};
    case Kind::kGather:
      return {"reshape(reshape(", node.inputs[0],
              flat() + "[" + list_text(*node.indices) + "]" + dimensions(*node.shape)};
    case Kind::kCall:
      if (node.operation->name() == "@") return {"(", node.inputs[0], " @ ", node.inputs[1], ")"};
      return called(node.operation->name(), node.inputs);
    default:
      return called(node.inputs.empty() ? "latent" : "sum", node.inputs);
  }
}

std::string spelled_up_to(const Pool& pool, Id id, size_t max_bytes) {
  std::string text;
  std::vector<Piece> pending{id};
  while (!pending.empty() && text.size() <= max_bytes) {
    const Piece piece = std::move(pending.back());
    pending.pop_back();
    if (const auto* words = std::get_if<std::string>(&piece)) {
      text += *words;
    } else {
      const std::vector<Piece> pieces = pieces_of(pool, std::get<Id>(piece));
      pending.insert(pending.end(), pieces.rbegin(), pieces.rend());
    }
  }
  return text;
}

}  // namespace

std::string tidy(std::string_view text) {
  std::string line;
  bool comment = false;
  bool gap = false;
  for (const char letter : text) {
    const bool line_end = letter == '\n' || letter == '\r';
    comment = !line_end && (comment || letter == '#');
    if (comment || line_end || letter == ' ' || letter == '\t') {
      gap = !line.empty();
      continue;
    }
    if (std::exchange(gap, false)) line += ' ';
    line += letter;
  }
  return line;
}

std::string spelled(const Pool& pool, Id id) {
  if (!pool[id].spelling.empty()) return tidy(pool[id].spelling);
  std::string text = spelled_up_to(pool, id, kMaxTextBytes);
  if (text.size() > kMaxTextBytes)
    refuse(Status::kOverBudget, "text_size", "", "the text would pass {} bytes", kMaxTextBytes);
  return text;
}

std::string spelled_briefly(Expr node) {
  return printable(node->spelling.empty() ? spelled_up_to(*node.pool, node.id, 4 * kBriefBytes) : tidy(node->spelling),
                   kBriefBytes);
}

}  // namespace bsm
