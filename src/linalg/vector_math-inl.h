// exp and log of a vector, for every input. Highway's hold on a range; the C library takes the rest.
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

template <class V>
HWY_INLINE V vector_exp(V x) {
  return within(
      x, -kInfinity, kLargestFastExponent, [](auto tag, auto in) HWY_ATTR { return hn::Exp(tag, in); },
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

}  // namespace bsm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
