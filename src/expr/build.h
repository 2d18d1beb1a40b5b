// Builders of expressions. They check shapes and simplify as they go; above all they move a broadcast outwards, so that
// work is done on the smallest array that needs it.
#pragma once

#include <functional>
#include <initializer_list>
#include <optional>

#include "expr/pool.h"

namespace bsm {

// An expression, or a number for the pool of the expression beside it.
struct Operand {
  Operand(Expr value) : expr(value) {}      // NOLINT(google-explicit-constructor)
  Operand(double value) : number(value) {}  // NOLINT(google-explicit-constructor)
  Expr expr;
  double number = 0;
};

struct AdjointCall {
  Expr a;
  Expr b;
  Expr result;
  Expr seed;
  size_t operand;
};

// Operands broadcast. At least one must be an expression.
Expr map(Fn function, std::initializer_list<Operand> operands);
Expr map(Fn function, Exprs operands);

inline Expr operator-(Expr a) { return map(Fn::kNegate, {a}); }
inline Expr operator+(Operand a, Operand b) { return map(Fn::kAdd, {a, b}); }
inline Expr operator-(Operand a, Operand b) { return map(Fn::kSubtract, {a, b}); }
inline Expr operator*(Operand a, Operand b) { return map(Fn::kMultiply, {a, b}); }
inline Expr operator/(Operand a, Operand b) { return map(Fn::kDivide, {a, b}); }
inline Expr times(Operand a, Operand b) { return map(Fn::kTimes, {a, b}); }
inline Expr exp(Expr a) { return map(Fn::kExp, {a}); }
inline Expr log(Expr a) { return map(Fn::kLog, {a}); }
inline Expr log1p(Expr a) { return map(Fn::kLog1p, {a}); }
inline Expr abs(Expr a) { return map(Fn::kAbs, {a}); }
inline Expr square(Expr a) { return map(Fn::kSquare, {a}); }
inline Expr lgamma(Expr a) { return map(Fn::kLgamma, {a}); }
inline Expr is_finite(Expr a) { return map(Fn::kIsFinite, {a}); }
inline Expr less(Operand a, Operand b) { return map(Fn::kLess, {a, b}); }
inline Expr at_most(Operand a, Operand b) { return map(Fn::kLessEqual, {a, b}); }
inline Expr equal(Operand a, Operand b) { return map(Fn::kEqual, {a, b}); }
inline Expr both(Operand a, Operand b) { return map(Fn::kAnd, {a, b}); }
inline Expr where(Expr condition, Operand a, Operand b) { return map(Fn::kWhere, {condition, a, b}); }

Expr filled(Pool& pool, const Shape& shape, double value);
Expr reshape(Expr a, const Shape& shape);
inline Expr flatten(Expr a) { return reshape(a, {a.size()}); }
// Consecutive elements from `offset` on.
Expr view(Expr a, int64_t offset, const Shape& shape);
Expr broadcast(Expr a, const Shape& shape);
// Sums down to a shape that broadcasts to a's.
Expr reduce_to(Expr a, const Shape& shape);
inline Expr sum(Expr a) { return reduce_to(a, {}); }
Expr sum(Expr a, int64_t axis);
inline Expr sum_last(Expr a) { return sum(a, a.rank() - 1); }
Expr gather(Expr a, Indices indices, const Shape& shape);
Expr gather(Expr a, Indices indices);
Expr scatter(Expr a, Indices indices, const Shape& shape);
Expr call(std::shared_ptr<const Operation> operation, const Exprs& operands, const Shape& shape);

// Axis i of the result is axis order[i] of `a`.
Expr permute(Expr a, const Shape& order);
Expr transpose_last(Expr a);
// Positions [begin, end) of the last axis.
Expr slice_last(Expr a, int64_t begin, int64_t end);
Expr diagonal(Expr matrices);
Expr identity(Pool& pool, int64_t size);
// The sum of terms of one shape, in a balanced tree. Null ones are skipped, and none give null.
Expr add_all(Exprs terms);

// What `a` repeats, if it is a broadcast; else `a`.
Expr unrepeated(Expr a);
// The one number that every element plainly is.
std::optional<double> uniform_value(Expr a);
inline bool is_map(Expr a, Fn function) { return a->kind == Kind::kMap && a->function == function; }

// The node built again on other inputs of the same shapes, in their pool.
Expr rebuild(Expr node, const Exprs& inputs);
// The roots with some nodes replaced. `replace` sees each moving node, inputs first, with its inputs as they have
// become, and returns its replacement, or null to have it rebuilt.
Exprs rewrite(const Exprs& roots, const std::function<Expr(Expr node, const Exprs& inputs)>& replace);

}  // namespace bsm
