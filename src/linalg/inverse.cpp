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

// out = band * X. X is zero under its diagonal, so each vector of a strip stops at its own depth.
template <int64_t Vectors>
HWY_NOINLINE void times_upper(const Band& band, const Inverse::Storage& inverse, int64_t begin, double* out) {
  const int64_t stride = inverse.stride;
  const double* const upper = inverse.upper.data() + begin;
  const int64_t end = std::min(band.end, begin + Vectors * kLanes);
  for (int64_t row = 0; row < band.rows; row += kLanes) {
    const int64_t lead = band.lead(row);
    Block<Vectors> block;
    block.clear();
    block.add_product(band.entries + row * band.stride + lead, band.stride, 1, upper + lead * stride, stride, end - lead);
    block.write(out + row * stride + begin, stride);
  }
}

// out = band * X', from each row's lead on.
template <int64_t Vectors>
HWY_NOINLINE void times_lower(const Band& band, const Inverse::Storage& inverse, int64_t begin, double* out) {
  const int64_t stride = inverse.stride;
  for (int64_t row = 0; row < band.rows && band.lead(row) < begin + Vectors * kLanes; row += kLanes) {
    Block<Vectors> block;
    block.clear();
    block.add_product(band.entries + row * band.stride + begin, band.stride, 1,
                      inverse.transposed.data() + begin * stride + begin, stride, band.end - begin);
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
    const Band band{inverse.upper.data() + top * inverse.stride, inverse.stride, std::min(kBandRows, inverse.width - top),
                    top, 1, inverse.width};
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

void pull_back(Inverse::Storage& inverse, const Panel& panel, const double* mode, double seed, const PanelAdjoint& adjoint) {
  const int64_t stride = inverse.stride;
  const int64_t width = panel.width;
  const int64_t first = panel.first_column;
  const int64_t padded = round_up(inverse.width, kLanes);
  double* const whitened = inverse.scratch.data();
  double* const solved = whitened + kBandRows * stride;
  if (adjoint.weights != nullptr && panel.weight_step == 0) adjoint.weights[0] = 0;
  for (int64_t top = 0, rows = 0; top < panel.rows; top += rows) {
    rows = std::min(kBandRows, panel.rows - top);
    const double* matrix = panel.matrix + top * width;
    // A block reads kLanes rows, so the last few come from a copy that has room under them.
    if (rows < kLanes) matrix = std::copy_n(matrix, rows * width, solved + kMaxLanes * stride) - rows * width;
    if (rows > kLanes) rows -= rows % kLanes;
    const int64_t lead = first + (panel.triangular ? std::min(top, width) : 0);
    const int64_t start = lead / kLanes * kLanes;
    Band band{matrix - first, width, rows, lead, panel.triangular ? 1 : 0, first + width};
    if (adjoint.matrix != nullptr || adjoint.weights != nullptr) {
      each_strip(start, padded,
                 [&](auto vectors, int64_t begin) HWY_ATTR { times_upper<vectors>(band, inverse, begin, whitened); });
    }
    if (adjoint.matrix != nullptr) {
      times_transposed({whitened, stride, rows, lead, band.lead_step, inverse.width}, inverse, solved);
    }
    for (int64_t row = 0; row < rows; ++row) {
      const double weight = panel.weight(top + row);
      const double fitted = dot(matrix + row * width, mode + first, width);
      const double residual = panel.targets[top + row] - weight * fitted;
      if (adjoint.targets != nullptr) adjoint.targets[top + row] = -seed * residual;
      if (adjoint.weights != nullptr) {
        const double* entries = whitened + row * stride + start;
        const double slope = seed * (residual * fitted - weight * dot(entries, entries, padded - start));
        double& total = adjoint.weights[(top + row) * panel.weight_step];
        total = panel.weight_step == 0 ? total + slope : slope;
      }
      if (adjoint.matrix == nullptr) continue;
      const Vec along_mode = splat(seed * weight * residual);
      const Vec along_solved = splat(seed * weight * weight);
      const int64_t skipped = std::min(band.lead(row) - first, width);
      const double* solved_row = solved + row * stride + first + skipped;
      const double* mode_entries = mode + first + skipped;
      double* out = adjoint.matrix + (top + row) * width;
      std::fill_n(out, skipped, 0.0);
      fill_with(out + skipped, width - skipped, [&](int64_t i) HWY_ATTR {
        return hn::NegMulAdd(along_solved, load(solved_row + i), along_mode * load(mode_entries + i));
      });
    }
  }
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
