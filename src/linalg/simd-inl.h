// The vector type of one Highway target, and the loops that every kernel needs. Included once for each target.
#if defined(BSM_LINALG_SIMD_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BSM_LINALG_SIMD_INL_H
#undef BSM_LINALG_SIMD_INL_H
#else
#define BSM_LINALG_SIMD_INL_H
#endif

#include <hwy/highway.h>

#include <cstdint>

#include "support/numbers.h"

HWY_BEFORE_NAMESPACE();
namespace bsm::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<double, kMaxLanes>;
using Vec = hn::Vec<Tag>;
inline constexpr int64_t kLanes = hn::MaxLanes(Tag());

HWY_INLINE Vec load(const double* from) { return hn::LoadU(Tag(), from); }
HWY_INLINE void store(Vec value, double* to) { hn::StoreU(value, Tag(), to); }
HWY_INLINE Vec splat(double value) { return hn::Set(Tag(), value); }
HWY_INLINE Vec zeros() { return hn::Zero(Tag()); }
HWY_INLINE double lane_sum(Vec value) { return hn::GetLane(hn::SumOfLanes(Tag(), value)); }
HWY_INLINE auto first_lanes(int64_t count) { return hn::FirstN(Tag(), static_cast<size_t>(count)); }

// Writes the first `count` lanes and leaves what follows them.
HWY_INLINE void store_first(Vec value, int64_t count, double* to) {
  hn::BlendedStore(value, first_lanes(count), Tag(), to);
}

// Calls visit(i) for each vector that `count` elements take up.
template <class Visit>
HWY_INLINE void each_vector(int64_t count, Visit visit) {
  for (int64_t i = 0; i < count; i += kLanes) visit(i);
}

// Calls visit(i, the vector at from + i), with `padding` in the lanes past `count`.
template <class Visit>
HWY_INLINE void each_padded(const double* from, int64_t count, Vec padding, Visit visit) {
  int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes) visit(i, load(from + i));
  if (i < count) visit(i, hn::IfThenElse(first_lanes(count - i), load(from + i), padding));
}

// Lane i of the result is the sum of the lanes of vector(i).
template <int64_t kCount = kLanes, class Vector>
HWY_INLINE Vec lane_sums(Vector vector, int64_t first = 0) {
  if constexpr (kCount == 1) {
    return vector(first);
  } else {
#if HWY_TARGET != HWY_SCALAR
    const Vec lower = lane_sums<kCount / 2>(vector, first);
    const Vec upper = lane_sums<kCount / 2>(vector, first + kCount / 2);
    return hn::ConcatEven(Tag(), upper, lower) + hn::ConcatOdd(Tag(), upper, lower);
#endif
  }
}

// to[i] = value(i) for exactly `count` elements. `value` may read a vector past the end of a padded buffer.
template <class Value>
HWY_INLINE void fill_with(double* to, int64_t count, Value value) {
  int64_t i = 0;
  for (; i + kLanes <= count; i += kLanes) store(value(i), to + i);
  if (i < count) store_first(value(i), count - i, to + i);
}

// The sum of value(i) over exactly `count` elements, on the same terms.
template <class Value>
HWY_INLINE double sum_of(int64_t count, Value value) {
  Vec even = zeros();
  Vec odd = zeros();
  int64_t i = 0;
  for (; i + 2 * kLanes <= count; i += 2 * kLanes) {
    even += value(i);
    odd += value(i + kLanes);
  }
  for (; i < count; i += kLanes) even += hn::IfThenElseZero(first_lanes(count - i), value(i));
  return lane_sum(even + odd);
}

HWY_INLINE double dot(const double* first, const double* second, int64_t count) {
  return sum_of(count, [=](int64_t i) HWY_ATTR { return load(first + i) * load(second + i); });
}

// to += factor * from
HWY_INLINE void add_multiple(double factor, const double* from, int64_t count, double* to) {
  fill_with(to, count, [=](int64_t i) HWY_ATTR { return hn::MulAdd(splat(factor), load(from + i), load(to + i)); });
}

}  // namespace bsm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
