#include "graph/supports.h"

#include <cmath>
#include <numbers>

#include "expr/build.h"
#include "expr/operations.h"

namespace bsm {
namespace {

Expr near_one(Expr a) { return at_most(abs(a - 1), kUnitTolerance); }
Expr logistic(Expr a) { return map(Fn::kLogistic, {a}); }
Expr is_count(Expr a) { return both(at_most(0, a), equal(a, map(Fn::kFloor, {a}))); }

// The sum of what comes before each position of the last axis.
Expr sum_before(Expr a) { return cumsum(concat({a.pool->number(0), slice_last(a, 0, a.shape().back() - 1)})); }

// The sum of each position and those after it.
Expr sum_from(Expr a) {
  const int64_t length = a.shape().back();
  const Indices reversed = strided_indices({a.size() / length, length}, {length, -1}, length - 1);
  return gather(cumsum(gather(a, reversed, a.shape())), reversed, a.shape());
}

std::pair<Expr, Expr> bounds(Support support, Pool& pool, const Exprs& arguments) {
  if (support == Support::kBetweenArguments) return {arguments[0], arguments[1]};
  if (support == Support::kAngle) return {pool.number(-std::numbers::pi), pool.number(std::numbers::pi)};
  return {pool.number(0), pool.number(1)};
}

// Where the entries under the diagonals lie in an array of this shape.
Indices below_diagonal(const Shape& shape) {
  const int64_t size = shape.back();
  Indices places;
  for (int64_t row = 0; row < element_count(without_last(shape, 1)); ++row) {
    for (int64_t column = 0; column < row % size; ++column) places.push_back(static_cast<int32_t>(row * size + column));
  }
  return places;
}

// Stick-breaking, shifted so that zero gives equal shares.
Expr stick_shift(Pool& pool, int64_t shares) {
  return log(static_cast<double>(shares) - cumsum(filled(pool, {shares - 1}, 1)));
}

Constrained constrain_simplex(Expr free, const Shape& shape) {
  Pool& pool = *free.pool;
  const Expr logit = free - stick_shift(pool, shape.back());
  const Expr log_left = cumsum(concat({pool.number(0), log(logistic(-logit))}));
  const Expr log_share = concat({log(logistic(logit)), pool.number(0)}) + log_left;
  return {exp(log_share), log_share};
}

// Each entry takes the fraction tanh(free) of the length that its row has left.
Constrained constrain_correlation(Expr free, const Shape& shape) {
  const Indices places = below_diagonal(shape);
  const Expr log_sech = std::numbers::ln2 - free - map(Fn::kSoftplus, {-2 * free});
  const Expr log_left = sum_before(scatter(log_sech, places, shape));
  const Expr fraction = scatter(map(Fn::kTanh, {free}), places, shape) + identity(*free.pool, shape.back());
  return {fraction * exp(log_left), 2 * log_sech + gather(log_left, places, free.shape())};
}

}  // namespace

Expr above_diagonal(Pool& pool, int64_t size) { return cumsum(identity(pool, size)) - identity(pool, size); }

std::vector<Condition> support_conditions(const Family& family, Expr value, const Exprs& arguments, bool latent) {
  switch (family.support) {
    case Support::kReal:
      return {};
    case Support::kNonNegative:
      return {{at_most(0, value), "must not be negative"}};
    case Support::kPositive:
      return {{less(0, value), "must be positive"}};
    case Support::kAngle:
      if (!latent) return {};
      [[fallthrough]];
    case Support::kUnitInterval:
    case Support::kBetweenArguments: {
      const auto [low, high] = bounds(family.support, *value.pool, arguments);
      return {{at_most(low, value), "must not lie below the lower bound"},
              {at_most(value, high), "must not lie above the upper bound"}};
    }
    case Support::kSimplex:
      return {{at_most(0, value), "must not be negative"},
              {near_one(sum_last(value)), "must start a row that sums to 1"}};
    case Support::kCorrelationFactor:
      return {{equal(times(above_diagonal(*value.pool, value.shape().back()), value), 0),
               "must be zero, being above the diagonal"},
              {both(near_one(sum_last(square(value))), less(0, diagonal(value))),
               "must start a row of length 1 that ends on a positive diagonal"}};
    case Support::kStates:
      return {{is_count(value), "must be a whole number: states count from 0"},
              {less(value, family.states(arguments)), "must be less than the number of states, which count from 0"}};
    case Support::kCounts:
      return {{is_count(value), "must be a whole number, not negative"}};
  }
  return {};
}

Shape unconstrained_shape(Support support, const Shape& shape) {
  if (element_count(shape) == 0) return shape;
  if (support == Support::kSimplex) return joined(without_last(shape, 1), {shape.back() - 1});
  if (support == Support::kCorrelationFactor)
    return joined(without_last(shape, 2), {shape.back() * (shape.back() - 1) / 2});
  return shape;
}

Constrained constrain(Support support, Expr free, const Shape& shape, const Exprs& arguments) {
  if (element_count(shape) == 0) return {free, {}};
  switch (support) {
    case Support::kNonNegative:
    case Support::kPositive:
      return {exp(free), free};
    case Support::kUnitInterval:
    case Support::kBetweenArguments:
    case Support::kAngle: {
      const auto [low, high] = bounds(support, *free.pool, arguments);
      return {low + (high - low) * logistic(free), log(high - low) + log(logistic(free)) + log(logistic(-free))};
    }
    case Support::kSimplex:
      return constrain_simplex(free, shape);
    case Support::kCorrelationFactor:
      return constrain_correlation(free, shape);
    default:
      return {free, {}};
  }
}

Expr unconstrain(Support support, Expr value, const Exprs& arguments) {
  if (value.size() == 0) return value;
  const int64_t last = value.rank() == 0 ? 1 : value.shape().back();
  switch (support) {
    case Support::kNonNegative:
    case Support::kPositive:
      return log(value);
    case Support::kUnitInterval:
    case Support::kBetweenArguments:
    case Support::kAngle: {
      const auto [low, high] = bounds(support, *value.pool, arguments);
      return log(value - low) - log(high - value);
    }
    case Support::kSimplex:
      return log(slice_last(value, 0, last - 1)) - log(slice_last(sum_from(value), 1, last)) +
             stick_shift(*value.pool, last);
    case Support::kCorrelationFactor: {
      const Expr fraction = gather(value / map(Fn::kSqrt, {sum_from(square(value))}), below_diagonal(value.shape()),
                                   unconstrained_shape(support, value.shape()));
      return 0.5 * (log1p(fraction) - log1p(-fraction));
    }
    default:
      return value;
  }
}

}  // namespace bsm
