// exp and log of a vector, for every input. The vector forms hold on a range; the C library takes the rest.
#if defined(BSM_LINALG_VECTOR_MATH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BSM_LINALG_VECTOR_MATH_INL_H
#undef BSM_LINALG_VECTOR_MATH_INL_H
#else
#define BSM_LINALG_VECTOR_MATH_INL_H
#endif

#include <hwy/contrib/math/math-inl.h>

#include <array>
#include <cmath>
#include <limits>
#include <numbers>

#include "linalg/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bsm::HWY_NAMESPACE {

template <class V, class Function>
HWY_INLINE V each_lane(V first, V second, Function function) {
  const hn::DFromV<V> tag;
  std::array<double, hn::MaxLanes(tag)> firsts;
  std::array<double, hn::MaxLanes(tag)> seconds;
  hn::StoreU(first, tag, firsts.data());
  hn::StoreU(second, tag, seconds.data());
  for (size_t lane = 0; lane < firsts.size(); ++lane) firsts[lane] = function(firsts[lane], seconds[lane]);
  return hn::LoadU(tag, firsts.data());
}

template <class V, class Function>
HWY_INLINE V each_lane(V x, Function function) {
  return each_lane(x, x, [&](double value, double /*same*/) HWY_ATTR { return function(value); });
}

// fast(x) where every lane is in [low, high]. A single lane is quicker in the C library.
template <class V, class Fast, class Anywhere>
HWY_INLINE V within(V x, double low, double high, Fast fast, Anywhere anywhere) {
  const hn::DFromV<V> tag;
  if constexpr (hn::MaxLanes(tag) > 1) {
    if (HWY_LIKELY(hn::AllTrue(tag, hn::And(x >= hn::Set(tag, low), x <= hn::Set(tag, high))))) return fast(tag, x);
  }
  return each_lane(x, anywhere);
}

inline constexpr double kLargestFastExponent = 706;

// For NaN and any x up to kLargestFastExponent, within an ulp or so. With x = k log 2 + r, a Taylor sum gives exp(r),
// and k goes into the exponent's bits in two halves, so that the result underflows gradually.
template <class V>
HWY_INLINE V exp_in_range(V x) {
  const hn::DFromV<V> tag;
  const hn::RebindToUnsigned<decltype(tag)> bits;
  const auto number = [&](double value) HWY_ATTR { return hn::Set(tag, value); };
  x = hn::IfThenElse(x < number(-750), number(-750), x);
  // Adding this rounds to a whole number, and leaves it, plus twice the exponent's bias, in the low bits.
  const V rounder = number(0x1.8p52 + 2046);
  const V shifted = hn::MulAdd(x, number(std::numbers::log2e), rounder);
  const V k = shifted - rounder;
  const V r = hn::NegMulAdd(k, number(0x1.a39ef35793c76p-33), hn::NegMulAdd(k, number(0x1.62e42feep-1), x));
  const V square = r * r;
  V even = number(1 / 479001600.0);
  V odd = number(1 / 6227020800.0);
  for (const auto [of_even, of_odd] :
       {std::array{3628800.0, 39916800.0}, {40320.0, 362880.0}, {720.0, 5040.0}, {24.0, 120.0}, {2.0, 6.0}}) {
    even = hn::MulAdd(even, square, number(1 / of_even));
    odd = hn::MulAdd(odd, square, number(1 / of_odd));
  }
  const V near_one = hn::MulAdd(hn::MulAdd(odd, r, even), square, r) + number(1);
  const auto half = hn::ShiftRight<1>(hn::BitCast(bits, shifted));
  return near_one * hn::BitCast(tag, hn::ShiftLeft<52>(half)) *
         hn::BitCast(tag, hn::ShiftLeft<52>(hn::BitCast(bits, shifted) - half));
}

template <class V>
HWY_INLINE V vector_exp(V x) {
  return within(
      x, -kInfinity, kLargestFastExponent, [](auto, auto in) HWY_ATTR { return exp_in_range(in); },
      [](double in) { return std::exp(in); });
}

template <class V>
HWY_INLINE V vector_log(V x) {
  return within(
      x, std::numeric_limits<double>::min(), std::numeric_limits<double>::max(),
      [](auto tag, auto in) HWY_ATTR { return hn::Log(tag, in); }, [](double in) { return std::log(in); });
}

template <class V>
HWY_INLINE V vector_log1p(V x) {
  return within(
      x, kEpsilon - 1, 1e300, [](auto tag, auto in) HWY_ATTR { return hn::Log1p(tag, in); },
      [](double in) { return std::log1p(in); });
}

// The sum of the logs of many normal, positive numbers, for the price of a product: exponents and mantissas go apart.
class LogSum {
 public:
  HWY_INLINE LogSum() : mantissas_(splat(1)), exponents_(zeros()), faults_(zeros()) {}

  HWY_INLINE void add(Vec x) {
    faults_ += x - x;
    mantissas_ *= take_exponent(x);
    if (++count_ % kMostMantissas == 0) mantissas_ = take_exponent(mantissas_);
  }
  HWY_INLINE double total() const {
    return lane_sum(hn::MulAdd(exponents_, splat(std::numbers::ln2), hn::Log(Tag(), mantissas_)) + faults_);
  }

 private:
  static constexpr int64_t kMostMantissas = 512;

  HWY_INLINE Vec take_exponent(Vec x) {
    const hn::RebindToUnsigned<Tag> bits;
    // In the low bits of 2^52, the exponent's field reads as a number.
    exponents_ +=
        hn::Or(hn::BitCast(Tag(), hn::ShiftRight<52>(hn::BitCast(bits, x))), splat(0x1p52)) - splat(0x1p52 + 1023);
    return hn::Or(hn::AndNot(splat(kInfinity), x), splat(1));
  }

  Vec mantissas_;
  Vec exponents_;
  Vec faults_;  // NaN once a number was not finite
  int64_t count_ = 0;
};

}  // namespace bsm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
