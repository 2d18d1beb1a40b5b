#include "linalg/inverse.h"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/inverse.cpp"
#include <hwy/foreach_target.h>

#include "linalg/block_product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bsm::HWY_NAMESPACE {
namespace {

// Rows taken together, so that a strip of X is read from the cache for all but the first few.
constexpr int64_t kBandRows = 8 * kMaxLanes;

template <int64_t Vectors>
HWY_NOINLINE void invert_strip(const Triangle& triangle, Inverse::Storage& inverse, int64_t begin) {
  const int64_t end = std::min(begin + Vectors * kLanes, inverse.width);
  const int64_t stride = triangle.stride();
  double* const upper = inverse.upper.data() + begin;
  for (int64_t top = (end - 1) / kLanes * kLanes; top >= 0; top -= kLanes) {
    const double* const factor = triangle.row(top) + top;
    Block<Vectors> block;
    block.clear();
    block.add_product(factor + kLanes, stride, 1, upper + (top + kLanes) * inverse.stride, inverse.stride,
                      end - top - kLanes);
#pragma GCC unroll 8
    for (int64_t row = kLanes - 1; row >= 0; --row) {
      const Vec scale = splat(top + row < end ? 1 / factor[row * stride + row] : 0);
#pragma GCC unroll 3
      for (int64_t vector = 0; vector < Vectors; ++vector) {
        const auto on_diagonal = hn::Iota(Tag(), 0) == splat(static_cast<double>(top + row - begin - vector * kLanes));
        const Vec solved = (hn::IfThenElseZero(on_diagonal, splat(1)) - block.at[row][vector]) * scale;
        block.at[row][vector] = solved;
#pragma GCC unroll 8
        for (int64_t above = 0; above < row; ++above) {
          block.at[above][vector] = hn::MulAdd(splat(factor[above * stride + row]), solved, block.at[above][vector]);
        }
      }
    }
    block.write(upper + top * inverse.stride, inverse.stride);
  }
}

void invert(const Triangle& triangle, Inverse::Storage& inverse) {
  each_strip(0, round_up(inverse.width, kLanes),
             [&](auto vectors, int64_t begin) HWY_ATTR { invert_strip<vectors>(triangle, inverse, begin); });
  inverse.has_transposed = false;
}

// Rows of a matrix that is multiplied by X or X'. Row i is zero outside [lead(i), end).
struct Band {
  const double* entries;  // of row 0, as if it had every column
  int64_t stride;
  int64_t rows;
  int64_t first_lead;
  int64_t lead_step;  // 1 for a triangle
  int64_t end;

  int64_t lead(int64_t row) const { return first_lead + row * lead_step; }
};

// out = band * X. X is zero under its diagonal, so each vector of a strip drops out at its own depth.
template <int64_t Vectors>
HWY_NOINLINE void times_upper(const Band band, const Inverse::Storage& inverse, int64_t begin, double* out) {
  const int64_t stride = inverse.stride;
  const double* const upper = inverse.upper.data() + begin;
  for (int64_t row = 0; row < band.rows; row += kLanes) {
    Block<Vectors> block;
    block.clear();
    int64_t done = band.lead(row);
    each_constant<Vectors>([&](auto vector) HWY_ATTR {
      const int64_t end = std::min(band.end, begin + (vector + 1) * kLanes);
      block.template add_product<vector>(band.entries + row * band.stride + done, band.stride, 1, upper + done * stride,
                                         stride, end - done);
      done = std::max(done, end);
    });
    block.write(out + row * stride + begin, stride);
  }
}

// out = band * X', from each row's lead on.
template <int64_t Vectors>
HWY_NOINLINE void times_lower(const Band band, const Inverse::Storage& inverse, int64_t begin, double* out) {
  const int64_t stride = inverse.stride;
  const double* const lower = inverse.transposed.data() + begin;
  for (int64_t row = 0; row < band.rows && band.lead(row) < begin + Vectors * kLanes; row += kLanes) {
    Block<Vectors> block;
    block.clear();
    each_constant<Vectors>([&](auto vector) HWY_ATTR {
      const int64_t from = begin + vector * kLanes;
      const int64_t end = vector + 1 == Vectors ? band.end : from + kLanes;
      block.template add_product<0, vector + 1>(band.entries + row * band.stride + from, band.stride, 1,
                                                lower + from * stride, stride, end - from);
    });
    block.write(out + row * stride + begin, stride);
  }
}

void times_transposed(const Band& band, Inverse::Storage& inverse, double* out) {
  if (!inverse.has_transposed) {
    for (int64_t row = 0; row < inverse.width; ++row) {
      for (int64_t column = row; column < inverse.width; ++column) {
        inverse.transposed[column * inverse.stride + row] = inverse.upper[row * inverse.stride + column];
      }
    }
    inverse.has_transposed = true;
  }
  each_strip(band.first_lead / kLanes * kLanes, round_up(inverse.width, kLanes),
             [&](auto vectors, int64_t begin) HWY_ATTR { times_lower<vectors>(band, inverse, begin, out); });
}

void covariance(Inverse::Storage& inverse, double* out) {
  for (int64_t top = 0; top < inverse.width; top += kBandRows) {
    const Band band{inverse.upper.data() + top * inverse.stride,
                    inverse.stride,
                    std::min(kBandRows, inverse.width - top),
                    top,
                    1,
                    inverse.width};
    times_transposed(band, inverse, out + top * inverse.stride);
  }
}

void times_covariance(Inverse::Storage& inverse, std::span<const int32_t> columns, const double* entries, double* out) {
  const int64_t begin = columns[0] / kLanes * kLanes;
  const int64_t count = round_up(inverse.width, kLanes) - begin;
  const auto row = [&](size_t e) { return inverse.upper.data() + columns[e] * inverse.stride + begin; };
  if (columns.size() == 1) {
    out[0] = entries[0] * dot(row(0), row(0), count);
    return;
  }
  double* const whitened = inverse.scratch.data();
  std::fill_n(whitened, count, 0.0);
  for (size_t e = 0; e < columns.size(); ++e) add_multiple(entries[e], row(e), count, whitened);
  for (size_t e = 0; e < columns.size(); ++e) out[e] = dot(whitened, row(e), count);
}

// For each of kLanes rows, the sum of value(row, i) over `count` elements.
template <class Value>
HWY_INLINE Vec row_sums(int64_t count, Value value) {
  Block<1> sums;
  sums.clear();
  const int64_t whole = count / kLanes * kLanes;
  for (int64_t i = 0; i < whole; i += kLanes)
    sums.each([&](Vec& sum, int64_t row, int64_t) HWY_ATTR { sum = value(row, i, sum); });
  if (whole < count) {
    sums.each([&](Vec& sum, int64_t row, int64_t)
                  HWY_ATTR { sum = hn::IfThenElse(first_lanes(count - whole), value(row, whole, sum), sum); });
  }
  return lane_sums([&](int64_t row) HWY_ATTR { return sums.at[row][0]; });
}

class PanelPullback {
 public:
  PanelPullback(Inverse::Storage& inverse, const Panel& panel, const double* mode, double seed,
                const PanelAdjoint& adjoint)
      : inverse_(inverse),
        panel_(panel),
        mode_(mode + panel.first_column),
        seed_(seed),
        adjoint_(adjoint),
        whitened_(inverse.scratch.data()),
        solved_(whitened_ + kBandRows * inverse.stride) {}

  void run() {
    if (adjoint_.weights != nullptr && panel_.weight_step == 0) adjoint_.weights[0] = 0;
    const int64_t width = panel_.width;
    for (int64_t top = 0, rows = 0; top < panel_.rows; top += rows) {
      rows = std::min(kBandRows, panel_.rows - top);
      const double* matrix = panel_.matrix + top * width;
      // A block reads kLanes rows, so the last few come from a copy that has room under them.
      if (rows < kLanes)
        matrix = std::copy_n(matrix, rows * width, solved_ + kMaxLanes * inverse_.stride) - rows * width;
      if (rows > kLanes) rows -= rows % kLanes;
      const int64_t lead = panel_.first_column + (panel_.triangular ? std::min(top, width) : 0);
      take_band(
          {matrix - panel_.first_column, width, rows, lead, panel_.triangular ? 1 : 0, panel_.first_column + width},
          top);
    }
  }

 private:
  void take_band(const Band& band, int64_t top) {
    if (adjoint_.matrix != nullptr || adjoint_.weights != nullptr) {
      each_strip(band.first_lead / kLanes * kLanes, round_up(inverse_.width, kLanes),
                 [&](auto vectors, int64_t begin) HWY_ATTR { times_upper<vectors>(band, inverse_, begin, whitened_); });
    }
    if (adjoint_.matrix != nullptr) {
      times_transposed({whitened_, inverse_.stride, band.rows, band.first_lead, band.lead_step, inverse_.width},
                       inverse_, solved_);
    }
    for (int64_t row = 0; row < band.rows; row += kLanes)
      take_block(band, row, top + row, std::min(kLanes, band.rows - row));
  }

  HWY_INLINE void take_block(const Band& band, int64_t row, int64_t first, int64_t count) {
    const int64_t width = panel_.width;
    const int64_t stride = inverse_.stride;
    const double* const mode = mode_;
    const double* const matrix = band.entries + panel_.first_column + row * width;
    const Vec weights = panel_.weight_step == 0 ? splat(panel_.weight(0)) : load(panel_.weights + first);
    const Vec fitted = row_sums(width, [=](int64_t r, int64_t i, Vec sum) HWY_ATTR {
      return hn::MulAdd(load(matrix + r * width + i), load(mode + i), sum);
    });
    const Vec residuals = hn::NegMulAdd(weights, fitted, load(panel_.targets + first));
    if (adjoint_.targets != nullptr) store_first(splat(-seed_) * residuals, count, adjoint_.targets + first);
    if (adjoint_.weights != nullptr) {
      const int64_t start = band.first_lead / kLanes * kLanes;
      const double* const whitened = whitened_ + row * stride + start;
      const Vec leverages =
          row_sums(round_up(inverse_.width, kLanes) - start, [=](int64_t r, int64_t i, Vec sum) HWY_ATTR {
            return hn::MulAdd(load(whitened + r * stride + i), load(whitened + r * stride + i), sum);
          });
      const Vec slopes = splat(seed_) * hn::NegMulAdd(weights, leverages, residuals * fitted);
      if (panel_.weight_step == 0) {
        adjoint_.weights[0] += lane_sum(hn::IfThenElseZero(first_lanes(count), slopes));
      } else {
        store_first(slopes, count, adjoint_.weights + first);
      }
    }
    if (adjoint_.matrix == nullptr) return;
    std::array<double, kLanes> along_mode{};
    std::array<double, kLanes> along_solved{};
    store(splat(seed_) * weights * residuals, along_mode.data());
    store(splat(seed_) * weights * weights, along_solved.data());
    for (int64_t r = 0; r < count; ++r) {
      const int64_t skipped = std::min(band.lead(row + r) - panel_.first_column, width);
      const double* const solved = solved_ + (row + r) * stride + panel_.first_column + skipped;
      double* const out = adjoint_.matrix + (first + r) * width;
      if (skipped > 0) std::fill_n(out, skipped, 0.0);
      fill_with(out + skipped, width - skipped,
                [=, a = splat(along_mode[r]), b = splat(along_solved[r])](int64_t i)
                    HWY_ATTR { return hn::NegMulAdd(b, load(solved + i), a * load(mode + skipped + i)); });
    }
  }

  Inverse::Storage& inverse_;
  const Panel panel_;
  const double* const mode_;
  const double seed_;
  const PanelAdjoint adjoint_;
  double* const whitened_;  // a band times X
  double* const solved_;    // and that times X'
};

void pull_back(Inverse::Storage& inverse, const Panel& panel, const double* mode, double seed,
               const PanelAdjoint& adjoint) {
  PanelPullback(inverse, panel, mode, seed, adjoint).run();
}

void back_substitute(const Triangle& triangle, int64_t count, double* values) {
  for (int64_t row = count - 1; row >= 0; --row) {
    const double* entries = triangle.row(row) + row;
    // The newest unknown is kept out of the vector sum, which would otherwise wait for its store.
    const int64_t later = triangle.width() - row - 1;
    const int64_t near = std::min(later, kLanes);
    double rest = values[row] - (later > near ? dot(entries + 1 + near, values + row + 1 + near, later - near) : 0);
    for (int64_t i = near; i > 0; --i) rest -= entries[i] * values[row + i];
    values[row] = rest * (1 / entries[0]);
  }
}

}  // namespace
}  // namespace bsm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bsm {

HWY_EXPORT(invert);
HWY_EXPORT(covariance);
HWY_EXPORT(times_covariance);
HWY_EXPORT(pull_back);
HWY_EXPORT(back_substitute);

namespace {
constexpr int64_t kScratchRows = 2 * HWY_NAMESPACE::kBandRows;
}

Inverse::Inverse(int64_t width)
    : storage_{width, padded_stride(width), Buffer(round_up(width, kMaxLanes) * padded_stride(width)),
               Buffer(width * padded_stride(width)), Buffer(kScratchRows * padded_stride(width))} {}

double Inverse::doubles_needed(int64_t width) {
  return static_cast<double>(padded_stride(width)) * static_cast<double>(2 * width + kMaxLanes + kScratchRows);
}

void Inverse::compute(const Triangle& triangle) { HWY_DYNAMIC_DISPATCH(invert)(triangle, storage_); }

void Inverse::covariance(double* out) { HWY_DYNAMIC_DISPATCH(covariance)(storage_, out); }

void Inverse::times_covariance(std::span<const int32_t> columns, const double* entries, double* out) {
  HWY_DYNAMIC_DISPATCH(times_covariance)(storage_, columns, entries, out);
}

void Inverse::pull_back(const Panel& panel, const double* mode, double seed, const PanelAdjoint& adjoint) {
  HWY_DYNAMIC_DISPATCH(pull_back)(storage_, panel, mode, seed, adjoint);
}

void back_substitute(const Triangle& triangle, int64_t count, double* values) {
  HWY_DYNAMIC_DISPATCH(back_substitute)(triangle, count, values);
}

}  // namespace bsm
#endif
