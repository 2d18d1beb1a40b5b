// The register block of a matrix product, shared by the Householder kernel and the products with R's inverse.
#if defined(BSM_LINALG_BLOCK_PRODUCT_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BSM_LINALG_BLOCK_PRODUCT_INL_H
#undef BSM_LINALG_BLOCK_PRODUCT_INL_H
#else
#define BSM_LINALG_BLOCK_PRODUCT_INL_H
#endif

#include <type_traits>

#include "linalg/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bsm::HWY_NAMESPACE {

// kLanes rows by three vectors leaves just enough registers for the operands, with 16 of them or with 32.
inline constexpr int64_t kStripVectors = 3;

// kLanes rows by Vectors vectors. Every loop over it is unrolled, so that it lives in registers.
template <int64_t Vectors>
struct Block {
  Vec at[kLanes][Vectors];  // NOLINT(modernize-avoid-c-arrays): std::array drops the target's attributes

  template <class Visit>
  HWY_INLINE void each(Visit visit) {
#pragma GCC unroll 8
    for (int64_t row = 0; row < kLanes; ++row) {
#pragma GCC unroll 3
      for (int64_t vector = 0; vector < Vectors; ++vector) visit(at[row][vector], row, vector * kLanes);
    }
  }

  HWY_INLINE void clear() {
    each([](Vec& value, int64_t, int64_t) HWY_ATTR { value = zeros(); });
  }
  HWY_INLINE void read(const double* from, int64_t stride) {
    each([&](Vec& value, int64_t row, int64_t column) HWY_ATTR { value = load(from + row * stride + column); });
  }
  HWY_INLINE void write(double* to, int64_t stride) {
    each([&](Vec& value, int64_t row, int64_t column) HWY_ATTR { store(value, to + row * stride + column); });
  }

  // Adds the sum over k < depth of left[row * row_step + k * depth_step] * right[k, :], to the vectors [kBegin, kEnd).
  template <int64_t kBegin = 0, int64_t kEnd = Vectors>
  HWY_INLINE void add_product(const double* left, int64_t row_step, int64_t depth_step, const double* right,
                              int64_t right_stride, int64_t depth) {
#pragma GCC unroll 1
    for (int64_t k = 0; k < depth; ++k, left += depth_step, right += right_stride) {
      each([&](Vec& value, int64_t row, int64_t column) HWY_ATTR {
        if (column >= kBegin * kLanes && column < kEnd * kLanes)
          value = hn::MulAdd(splat(left[row * row_step]), load(right + column), value);
      });
    }
  }
};

// Calls visit(i) for i from 0 up to kCount, with i a constant.
template <int64_t kCount, class Visit>
HWY_INLINE void each_constant(Visit visit) {
  if constexpr (kCount > 1) each_constant<kCount - 1>(visit);
  visit(std::integral_constant<int64_t, kCount - 1>());
}

// Covers the columns [begin, end), both multiples of kLanes, with visit(block, first column).
template <class Visit>
HWY_INLINE void each_strip(int64_t begin, int64_t end, Visit visit) {
  for (; begin + kStripVectors * kLanes <= end; begin += kStripVectors * kLanes) {
    visit(std::integral_constant<int64_t, kStripVectors>(), begin);
  }
  if (end - begin == 2 * kLanes) visit(std::integral_constant<int64_t, 2>(), begin);
  if (end - begin == kLanes) visit(std::integral_constant<int64_t, 1>(), begin);
}

}  // namespace bsm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
