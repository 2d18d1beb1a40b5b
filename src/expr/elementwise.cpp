// Builds elementwise nodes, with the identities that are safe for every input.
#include <algorithm>
#include <array>

#include "expr/build.h"

namespace bsm {
namespace {

bool is_number(Expr a, double value) { return a->kind == Kind::kNumber && a->number == value; }
bool is_scaled(Expr a) {
  return (is_map(a, Fn::kMultiply) || is_map(a, Fn::kTimes)) && a.size() > 1 && a.input(1).size() == 1;
}

Expr simplify_unary(Fn function, Expr a) {
  if (function == Fn::kNegate && is_map(a, Fn::kNegate)) return a.input(0);
  if (function == Fn::kAbs && is_map(a, Fn::kExp)) return a;
  if (function == Fn::kLog && is_map(a, Fn::kExp)) return a.input(0);
  if (function == Fn::kLog && is_map(a, Fn::kLogistic)) return -map(Fn::kSoftplus, {-a.input(0)});
  if (function == Fn::kLog1p && is_map(a, Fn::kNegate) && is_map(a.input(0), Fn::kLogistic)) {
    return -map(Fn::kSoftplus, {a.input(0).input(0)});
  }
  return {};
}

Expr simplify_product(Fn function, Expr a, Expr b) {
  if (is_number(a, 1)) return b;
  if (is_number(b, 1)) return a;
  if (is_number(a, -1)) return -b;
  if (is_number(b, -1)) return -a;
  if (function == Fn::kMultiply) {
    if (a.size() == 1 && b.size() > 1) return b * a;
    return is_scaled(a) && is_number(b, 2) ? map(a->function, {a.input(0), a.input(1) * b}) : Expr{};
  }
  if (is_number(a, 0)) return a;
  if (a->kind == Kind::kNumber) return a * b;
  // Signs and scalar factors move outwards, where they merge, and a sum can take them once instead of for each element.
  if (is_map(a, Fn::kNegate)) return -times(a.input(0), b);
  if (!is_scaled(a)) return {};
  if (b.size() == 1) return is_scaled(a.input(0)) ? Expr{} : times(a.input(0), times(a.input(1), b));
  return a.input(1)->kind == Kind::kNumber && !is_scaled(a.input(0)) ? times(a.input(0), b) * a.input(1) : Expr{};
}

Expr simplify_binary(Fn function, Expr a, Expr b) {
  switch (function) {
    case Fn::kAdd:
      if (is_number(a, 0)) return b;
      return is_number(b, 0) ? a : Expr{};
    case Fn::kSubtract:
      if (is_number(a, 0)) return -b;
      if (is_number(a, 1) && is_map(b, Fn::kLogistic)) return map(Fn::kLogistic, {-b.input(0)});
      return is_number(b, 0) ? a : Expr{};
    case Fn::kMultiply:
    case Fn::kTimes:
      return simplify_product(function, a, b);
    case Fn::kDivide:
      if (is_number(b, 1)) return a;
      // One division serves many elements. A constant divisor stays, so that whole numbers divide exactly.
      return b->moves && b.size() < a.size() ? a * (1 / b) : Expr{};
    case Fn::kPower:
      if (is_number(b, 1)) return a;
      if (is_number(b, 2)) return square(a);
      if (is_number(b, 3)) return square(a) * a;
      if (is_number(b, 4)) return square(square(a));
      if (is_number(b, -1)) return 1 / a;
      if (is_number(b, -2)) return 1 / square(a);
      return is_number(b, 0.5) ? map(Fn::kSqrt, {a}) : Expr{};
    default:
      return {};
  }
}

Expr simplify(Fn function, const Exprs& operands) {
  if (std::ranges::all_of(operands, [](Expr operand) { return operand->kind == Kind::kNumber; })) {
    std::array<double, 3> numbers{};
    std::ranges::transform(operands, numbers.begin(), [](Expr operand) { return operand->number; });
    return operands[0].pool->number(rules_of(function).scalar(numbers[0], numbers[1], numbers[2]));
  }
  if (operands.size() == 1) return simplify_unary(function, operands[0]);
  if (operands.size() == 2) return simplify_binary(function, operands[0], operands[1]);
  return operands[0]->kind == Kind::kNumber ? operands[operands[0]->number != 0 ? 1 : 2] : Expr{};
}

}  // namespace

Expr map(Fn function, std::initializer_list<Operand> operands) {
  Pool& pool =
      *std::ranges::find_if(operands, [](const Operand& operand) { return operand.expr.pool != nullptr; })->expr.pool;
  Exprs exprs;
  exprs.reserve(operands.size());
  for (const Operand& operand : operands) exprs.push_back(operand.expr ? operand.expr : pool.number(operand.number));
  return map(function, std::move(exprs));
}

Expr map(Fn function, Exprs operands) {
  Shape whole;
  Shape needed;
  for (Expr& operand : operands) {
    whole = broadcast_shapes(whole, operand.shape());
    operand = unrepeated(operand);
    if (operand.size() == 1) operand = reshape(operand, {});
    needed = broadcast_shapes(needed, operand.shape());
  }
  if (const Expr simpler = simplify(function, operands)) return broadcast(simpler, whole);
  for (Expr& operand : operands) {
    if (operand.size() != 1) operand = broadcast(operand, needed);
  }
  return broadcast(
      operands[0].pool->add({.kind = Kind::kMap, .function = function, .inputs = ids_of(operands)}, needed), whole);
}

Expr add_all(Exprs terms) {
  std::erase(terms, Expr{});
  while (terms.size() > 1) {
    const size_t pairs = terms.size() / 2;
    for (size_t i = 0; i < pairs; ++i) terms[i] = terms[i] + terms[terms.size() - 1 - i];
    terms.resize(terms.size() - pairs);
  }
  return terms.empty() ? Expr{} : terms[0];
}

}  // namespace bsm
