// A value is written once, on Highway vectors, and serves a single number as a vector of one lane.
// Adjoints multiply with times(), so that an element whose adjoint is zero passes nothing on, not even NaN.
#include "expr/functions.h"

#include <numbers>

#include "expr/build.h"
#include "expr/special.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "expr/functions.cpp"
#include <hwy/foreach_target.h>

#include "linalg/vector_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bsm::HWY_NAMESPACE {
namespace {

template <class V>
HWY_INLINE V like(V /*model*/, double value) {
  return hn::Set(hn::DFromV<V>(), value);
}

// 1 where the mask holds, else 0.
template <class V, class Mask>
HWY_INLINE V truth(V model, Mask mask) {
  return hn::IfThenElseZero(mask, like(model, 1));
}

template <class V>
HWY_INLINE auto is_zero(V x) {
  return x == like(x, 0);
}

template <int kArity, class Value, class V>
HWY_INLINE V apply(V a, V b, V c) {
  if constexpr (kArity == 1) return Value()(a);
  if constexpr (kArity == 2) return Value()(a, b);
  if constexpr (kArity == 3) return Value()(a, b, c);
}

template <int kArity, class Value>
HWY_FLATTEN double scalar(double a, double b, double c) {
  const hn::CappedTag<double, 1> one;
  return hn::GetLane(apply<kArity, Value>(hn::Set(one, a), hn::Set(one, b), hn::Set(one, c)));
}

template <int kArity, class Value>
HWY_FLATTEN void loop(const Stream* operands, int64_t count, double* out) {
  const Stream a = operands[0];
  const Stream b = operands[kArity > 1 ? 1 : 0];
  const Stream c = operands[kArity - 1];
  const auto step = [&](int64_t i, auto fetch) HWY_ATTR {
    store(apply<kArity, Value>(fetch(a.data + (kArity == 1 ? i : i & a.mask)), fetch(b.data + (i & b.mask)),
                               fetch(c.data + (i & c.mask))),
          out + i);
  };
  int64_t i = 0;
#pragma GCC unroll 2
  for (; i + kLanes <= count; i += kLanes) step(i, [](const double* from) HWY_ATTR { return load(from); });
  // Whatever the padding holds must not send the last vector down a slow path.
  if (i < count)
    step(i, [&](const double* from) HWY_ATTR { return hn::IfThenElse(first_lanes(count - i), load(from), splat(1)); });
}

using Call = const AdjointCall&;

template <int kArity, class Value>
constexpr FunctionRules rule(const char* name, Value /*value*/, Expr (*adjoint)(Call), Linearity linearity = {}) {
  return {name, kArity, linearity, &scalar<kArity, Value>, &loop<kArity, Value>, adjoint};
}

// These cost less than a trip through the cache, so they are also compiled in pairs, and under a sum.
template <Fn kFunction>
struct Cheap {
  static constexpr int kArity = kFunction == Fn::kSquare ? 1 : 2;

  template <class V>
  HWY_INLINE V operator()(V a) const {
    return a * a;
  }
  template <class V>
  HWY_INLINE V operator()(V a, V b) const {
    if (kFunction == Fn::kAdd) return a + b;
    if (kFunction == Fn::kSubtract) return a - b;
    return kFunction == Fn::kMultiply ? a * b : hn::IfThenZeroElse(is_zero(a), a * b);
  }
};

template <class Choose>
Loop with_cheap(Fn function, Choose choose) {
  if (function == Fn::kAdd) return choose(Cheap<Fn::kAdd>());
  if (function == Fn::kSubtract) return choose(Cheap<Fn::kSubtract>());
  if (function == Fn::kMultiply) return choose(Cheap<Fn::kMultiply>());
  if (function == Fn::kTimes) return choose(Cheap<Fn::kTimes>());
  return function == Fn::kSquare ? choose(Cheap<Fn::kSquare>()) : nullptr;
}

template <class Outer, bool kInnerFirst, class Inner>
struct Pair {
  static constexpr int kArity = Outer::kArity + Inner::kArity - 1;

  template <class... V>
  HWY_INLINE Vec operator()(V... operands) const {
    const Vec in[] = {operands...};  // NOLINT(modernize-avoid-c-arrays): std::array drops the target's attributes
    const Vec inner = apply<Inner::kArity, Inner>(in[0], in[Inner::kArity - 1], in[0]);
    const Vec other = Outer::kArity == 1 ? inner : in[kArity - 1];
    return apply<Outer::kArity, Outer>(kInnerFirst ? inner : other, kInnerFirst ? other : inner, inner);
  }
};

Loop paired_loop(Fn outer, size_t position, Fn inner) {
  return with_cheap(outer, [&]<class Outer>(Outer) {
    return with_cheap(inner, [&]<class Inner>(Inner) -> Loop {
      using First = Pair<Outer, true, Inner>;
      return position == 0 ? &loop<First::kArity, First> : &loop<First::kArity, Pair<Outer, false, Inner>>;
    });
  });
}

template <class Value>
HWY_FLATTEN void sum_loop(const Stream* operands, int64_t count, double* out) {
  *out += sum_of(count, [a = operands[0], b = operands[Value::kArity - 1]](int64_t i) HWY_ATTR {
    return apply<Value::kArity, Value>(load(a.data + (i & a.mask)), load(b.data + (i & b.mask)), zeros());
  });
}

Loop summed_loop(Fn function) {
  return with_cheap(function, []<class Value>(Value) -> Loop { return &sum_loop<Value>; });
}

constexpr double kLargestFastAngle = 39000;

Expr power_adjoint(Call f) {
  if (f.operand == 1) return times(f.seed, times(f.result, log(f.a)));
  const Expr slope = times(f.b, map(Fn::kPower, {f.a, f.b - 1}));
  return times(f.seed, where(both(equal(f.a, 0), less(f.b, 1)), 0, slope));
}

// A tie goes to the first operand.
Expr chosen_adjoint(Call f, Expr first_wins) {
  return f.operand == 0 ? where(first_wins, f.seed, 0) : where(first_wins, 0, f.seed);
}

// In the order of Fn.
// clang-format off
constexpr std::array kRules{
    rule<1>("-", [](auto x) HWY_ATTR { return hn::Neg(x); },
            [](Call f) { return -f.seed; }, {1}),
    rule<1>("exp", [](auto x) HWY_ATTR { return vector_exp(x); },
            [](Call f) { return times(f.seed, f.result); }),
    rule<1>("log", [](auto x) HWY_ATTR { return vector_log(x); },
            [](Call f) { return times(f.seed, 1 / f.a); }),
    rule<1>("log1p", [](auto x) HWY_ATTR { return vector_log1p(x); },
            [](Call f) { return times(f.seed, 1 / (1 + f.a)); }),
    rule<1>("expm1", [](auto x) HWY_ATTR {
              return within(x, -kInfinity, kLargestFastExponent, [](auto tag, auto in) HWY_ATTR { return hn::Expm1(tag, in); },
                            [](double in) { return std::expm1(in); });
            },
            [](Call f) { return times(f.seed, exp(f.a)); }),
    // Exact at powers of ten, which floor() may rely on.
    rule<1>("log10", [](auto x) HWY_ATTR { return each_lane(x, [](double in) { return std::log10(in); }); },
            [](Call f) { return times(f.seed, std::numbers::log10e / f.a); }),
    rule<1>("sqrt", [](auto x) HWY_ATTR { return hn::Sqrt(x); },
            [](Call f) { return times(f.seed, where(f.result, 0.5 / f.result, 0)); }),
    rule<1>("abs", [](auto x) HWY_ATTR { return hn::Abs(x); },
            [](Call f) { return times(f.seed, less(0, f.a) - less(f.a, 0)); }),
    rule<1>("floor", [](auto x) HWY_ATTR { return hn::Floor(x); }, nullptr),
    rule<1>("sin", [](auto x) HWY_ATTR {
              return within(x, -kLargestFastAngle, kLargestFastAngle, [](auto tag, auto in) HWY_ATTR { return hn::Sin(tag, in); },
                            [](double in) { return std::sin(in); });
            },
            [](Call f) { return times(f.seed, map(Fn::kCos, {f.a})); }),
    rule<1>("cos", [](auto x) HWY_ATTR {
              return within(x, -kLargestFastAngle, kLargestFastAngle, [](auto tag, auto in) HWY_ATTR { return hn::Cos(tag, in); },
                            [](double in) { return std::cos(in); });
            },
            [](Call f) { return -times(f.seed, map(Fn::kSin, {f.a})); }),
    rule<1>("tanh", [](auto x) HWY_ATTR {
              return within(x, -1e300, 1e300, [](auto tag, auto in) HWY_ATTR { return hn::Tanh(tag, in); },
                            [](double in) { return std::tanh(in); });
            },
            [](Call f) { return times(f.seed, 1 - square(f.result)); }),
    rule<1>("logistic", [](auto x) HWY_ATTR {
              const auto small = vector_exp(hn::Neg(hn::Abs(x)));
              return hn::IfThenElse(x < like(x, 0), small, like(x, 1)) / (like(x, 1) + small);
            },
            [](Call f) { return times(f.seed, f.result * map(Fn::kLogistic, {-f.a})); }),
    rule<1>("lgamma", [](auto x) HWY_ATTR { return each_lane(x, log_gamma); },
            [](Call f) { return times(f.seed, map(Fn::kDigamma, {f.a})); }),
    rule<1>("isfinite", [](auto x) HWY_ATTR { return truth(x, hn::IsFinite(x)); }, nullptr),
    rule<1>("square", Cheap<Fn::kSquare>(),
            [](Call f) { return times(f.seed, f.a) * 2; }),
    rule<1>("softplus", [](auto x) HWY_ATTR {
              return hn::IfThenElseZero(x > like(x, 0), x) + vector_log1p(vector_exp(hn::Neg(hn::Abs(x))));
            },
            [](Call f) { return times(f.seed, map(Fn::kLogistic, {f.a})); }),
    // Only adjoints hold digamma and the Bessel ratio, and an adjoint is never differentiated.
    rule<1>("digamma", [](auto x) HWY_ATTR { return each_lane(x, digamma); }, nullptr),
    rule<1>("log_scaled_i0", [](auto x) HWY_ATTR { return each_lane(x, log_scaled_i0); },
            [](Call f) { return times(f.seed, map(Fn::kBesselRatio, {f.a}) - 1); }),
    rule<1>("bessel_ratio", [](auto x) HWY_ATTR { return each_lane(x, bessel_ratio); }, nullptr),
    rule<1>("scramble", [](auto x) HWY_ATTR { return each_lane(x, scramble); }, nullptr),

    rule<2>("+", Cheap<Fn::kAdd>(),
            [](Call f) { return f.seed; }, {3}),
    rule<2>("-", Cheap<Fn::kSubtract>(),
            [](Call f) { return f.operand == 0 ? f.seed : -f.seed; }, {3}),
    rule<2>("*", Cheap<Fn::kMultiply>(),
            [](Call f) { return times(f.seed, f.operand == 0 ? f.b : f.a); }, {3, true}),
    rule<2>("/", [](auto a, auto b) HWY_ATTR { return a / b; },
            [](Call f) {
              const Expr quotient = times(f.seed, 1 / f.b);
              return f.operand == 0 ? quotient : -times(quotient, f.result);
            }, {1, true}),
    rule<2>("^", [](auto a, auto b) HWY_ATTR { return each_lane(a, b, [](double x, double y) { return std::pow(x, y); }); },
            power_adjoint),
    rule<2>("atan2", [](auto a, auto b) HWY_ATTR { return each_lane(a, b, [](double y, double x) { return std::atan2(y, x); }); },
            [](Call f) { return times(f.seed, (f.operand == 0 ? f.b : -f.a) / (square(f.a) + square(f.b))); }),
    rule<2>("min", [](auto a, auto b) HWY_ATTR { return hn::IfThenElse(hn::Or(b < a, hn::IsNaN(b)), b, a); },
            [](Call f) { return chosen_adjoint(f, at_most(f.a, f.b)); }),
    rule<2>("max", [](auto a, auto b) HWY_ATTR { return hn::IfThenElse(hn::Or(a < b, hn::IsNaN(b)), b, a); },
            [](Call f) { return chosen_adjoint(f, at_most(f.b, f.a)); }),
    rule<2>("<", [](auto a, auto b) HWY_ATTR { return truth(a, a < b); }, nullptr),
    rule<2>("<=", [](auto a, auto b) HWY_ATTR { return truth(a, a <= b); }, nullptr),
    rule<2>("==", [](auto a, auto b) HWY_ATTR { return truth(a, a == b); }, nullptr),
    rule<2>("!=", [](auto a, auto b) HWY_ATTR { return truth(a, hn::Not(a == b)); }, nullptr),
    rule<2>("and", [](auto a, auto b) HWY_ATTR { return truth(a, hn::Not(hn::Or(is_zero(a), is_zero(b)))); }, nullptr),
    rule<2>("or", [](auto a, auto b) HWY_ATTR { return truth(a, hn::Not(hn::And(is_zero(a), is_zero(b)))); }, nullptr),
    rule<2>("*", Cheap<Fn::kTimes>(),
            [](Call f) { return times(f.seed, f.operand == 0 ? f.b : f.a); }, {3, true}),
    rule<3>("where", [](auto c, auto a, auto b) HWY_ATTR { return hn::IfThenElse(is_zero(c), b, a); },
            [](Call f) {
              if (f.operand == 0) return Expr{};
              return f.operand == 1 ? where(f.a, f.seed, 0) : where(f.a, 0, f.seed);
            }, {6}),
};
// clang-format on
static_assert(kRules.size() == static_cast<size_t>(Fn::kWhere) + 1);

std::span<const FunctionRules> function_table() { return kRules; }

}  // namespace
}  // namespace bsm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bsm {

HWY_EXPORT(function_table);
HWY_EXPORT(paired_loop);
HWY_EXPORT(summed_loop);

Loop paired_loop(Fn outer, size_t position, Fn inner) {
  return HWY_DYNAMIC_DISPATCH(paired_loop)(outer, position, inner);
}

Loop summed_loop(Fn function) { return HWY_DYNAMIC_DISPATCH(summed_loop)(function); }

std::span<const FunctionRules> function_table() { return HWY_DYNAMIC_DISPATCH(function_table)(); }

}  // namespace bsm
#endif
