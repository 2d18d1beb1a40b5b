// A batch of fronts, one in each lane. Every register is a block of lanes.
#include <algorithm>

#include "linear/front.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linear/front_kernels.cpp"
#include <hwy/foreach_target.h>

#include "elimination/cells-inl.h"
#include "linalg/vector_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bsm::HWY_NAMESPACE {
namespace {

constexpr double kNegligibleSquares = 1e-300;

HWY_INLINE void rotate(double* keeper, double* zeroed, int64_t later, int64_t block, int64_t count) {
  for (int64_t i = 0; i < count; i += kLanes) {
    const Vec a = load(keeper + i);
    const Vec b = load(zeroed + i);
    const Vec squares = hn::MulAdd(a, a, b * b);
    const auto negligible = squares < splat(kNegligibleSquares);
    const Vec length = hn::Sqrt(squares);
    const Vec inverse = splat(1) / length;
    const Vec cosine = hn::IfThenElse(negligible, splat(1), a * inverse);
    const Vec sine = hn::IfThenZeroElse(negligible, b * inverse);
    store(hn::IfThenElse(negligible, a, length), keeper + i);
    for (int64_t at = i + block, end = at + later * block; at < end; at += block) {
      const Vec x = load(keeper + at);
      const Vec y = load(zeroed + at);
      store(hn::MulAdd(cosine, x, sine * y), keeper + at);
      store(hn::NegMulAdd(sine, x, cosine * y), zeroed + at);
    }
  }
}

HWY_INLINE void copy_lanes(const double* from, int64_t count, double* to) {
  for (int64_t i = 0; i < count; i += kLanes) store(load(from + i), to + i);
}

void factorise_fronts(const Front& front, const FrontBatch& batch, const FrontWork& work, double* values, FrontTotals& totals) {
  const int64_t block = batch.block;
  const auto at = [&](int64_t index) { return work.registers + index * block; };
  double* const lane_values = at(front.forward_registers() - 1);
  Vec smallest = splat(totals.smallest_pivot);
  Vec squares = zeros();
  for (int64_t begin = 0; begin < batch.lanes; begin += block) {
    const int64_t count = std::min(block, batch.lanes - begin);
    const BlockSlots entries(batch.entries, begin / block, count);
    for (size_t slot = 0; slot < front.loaded.size(); ++slot) entries.copy(static_cast<int64_t>(slot), work.cells, at(front.loaded[slot]));
    for (const int32_t index : front.cleared) {
      for (int64_t i = 0; i < count; i += kLanes) store(zeros(), at(index) + i);
    }
    for (const auto [keeper, zeroed, later] : front.rotations) rotate(at(keeper), at(zeroed), later, block, count);

    double* out = work.cells + batch.first_cell + begin;
    for (int32_t pivot = 0; pivot < front.pivots; ++pivot) {
      for (int32_t j = 0; j <= front.width - pivot; ++j) {
        copy_lanes(at(front.pivot_rows[pivot] + j), count, out + (front.factor_cell(pivot) + j) * batch.stride);
      }
    }
    out += front.leftover_cell() * batch.stride;
    for (const int32_t index : front.leftover_registers) copy_lanes(at(index), count, std::exchange(out, out + batch.stride));

    for (int64_t i = 0; i < count; i += kLanes) {
      Vec value = zeros();
      for (const int32_t index : front.residuals) value = hn::MulAdd(load(at(index) + i), load(at(index) + i), value);
      squares += hn::IfThenElseZero(first_lanes(count - i), value);
      value *= splat(-0.5);
      for (const int32_t index : front.pivot_rows) {
        const Vec pivot = hn::IfThenElse(first_lanes(count - i), hn::Abs(load(at(index) + i)), splat(1));
        smallest = hn::Min(smallest, pivot);
        value -= vector_log(pivot);
      }
      store(value, lane_values + i);
    }
    if (batch.parts.empty()) {
      values[0] += sum_of(count, [&](int64_t i) HWY_ATTR { return load(lane_values + i); });
    } else {
      for (int64_t i = 0; i < count; ++i) values[batch.parts[begin + i]] += lane_values[i];
    }
  }
  totals.smallest_pivot = hn::GetLane(hn::MinOfLanes(Tag(), smallest));
  totals.residual_squares += lane_sum(squares);
}

// A sum of products, which in extended precision also keeps what each rounding lost.
template <bool kExtended>
struct Sum {
  HWY_INLINE Sum() : high(zeros()), low(zeros()) {}

  Vec high;
  Vec low;

  HWY_INLINE void add(Vec factor, Vec value, Vec value_low) {
    if constexpr (kExtended) {
      const Vec product = factor * value;
#if HWY_NATIVE_FMA
      const Vec product_lost = hn::MulSub(factor, value, product);
#else
      const Vec product_lost = each_lane(factor, value, [](double a, double b) { return std::fma(a, b, -(a * b)); });
#endif
      const Vec total = high + product;
      const Vec taken = total - high;
      low += hn::MulAdd(factor, value_low, product_lost) + ((high - (total - taken)) + (product - taken));
      high = total;
    } else {
      high = hn::MulAdd(factor, value, high);
    }
  }
};

// One block's backward pass. The covariance is kept whole, in the upper triangle of a square of registers.
template <bool kExtended>
class BlockSolver {
 public:
  BlockSolver(const Front& front, const FrontBatch& batch, const FrontWork& work, int64_t begin)
      : front_(front), batch_(batch), work_(work), begin_(begin), width_(front.width), block_(batch.block),
        count_(std::min(block_, batch.lanes - begin)), low_(front.backward_registers() * block_),
        modes_(work.registers + width_ * width_ * block_), row_(modes_ + width_ * block_), spare_(row_ + (width_ + 1) * block_) {}

  HWY_INLINE void solve_pivots() const {
    const BlockSlots moments(batch_.moments, begin_ / block_, count_);
    const auto fetch = [&](int64_t slot, double* to) HWY_ATTR {
      moments.copy(slot, work_.cells, to);
      if constexpr (kExtended) moments.copy(slot, work_.low_cells, to + low_);
    };
    for (int64_t j = front_.pivots, pair = 2 * width_; j < width_; ++j) {
      moments.copy(j, work_.cells, modes_ + j * block_);
      fetch(width_ + j, covariance(j, j));
      for (int64_t k = j + 1; k < width_; ++k) fetch(pair++, covariance(j, k));
    }
    for (int32_t j = front_.pivots - 1; j >= 0; --j) {
      solve_pivot(j);
      moments.write(j, modes_ + j * block_, work_.cells);
      moments.write(width_ + j, covariance(j, j), work_.cells);
      if constexpr (kExtended) moments.write(width_ + j, covariance(j, j) + low_, work_.low_cells);
      for (int32_t k = j + 1; k < width_; ++k) {
        const int64_t cell = own_cell(front_.covariance_cell(j, k));
        copy_lanes(covariance(j, k), count_, work_.cells + cell);
        if constexpr (kExtended) copy_lanes(covariance(j, k) + low_, count_, work_.low_cells + cell);
      }
    }
  }

  HWY_INLINE Vec pull_back_rows() const {
    double* const seeds = spare_;
    if (batch_.parts.empty()) {
      for (int64_t i = 0; i < count_; i += kLanes) store(splat(work_.seeds[0]), seeds + i);
    } else {
      for (int64_t i = 0; i < count_; ++i) seeds[i] = work_.seeds[batch_.parts[begin_ + i]];
    }
    Vec magnification = zeros();
    for (int32_t row = 0; row < front_.rows.size(); ++row) {
      const auto first = front_.moves.begin() + front_.rows.start(row);
      const auto end = first + std::ssize(front_.rows[row]);
      if (std::find(first, end, true) != end) magnification = hn::Max(magnification, pull_back_row(row, seeds));
    }
    return magnification;
  }

 private:
  int64_t own_cell(int64_t cell) const { return batch_.first_cell + cell * batch_.stride + begin_; }
  double* covariance(int64_t j, int64_t k) const { return work_.registers + (std::min(j, k) * width_ + std::max(j, k)) * block_; }

  HWY_INLINE void add(Sum<kExtended>& sum, Vec factor, const double* value) const {
    sum.add(factor, load(value), kExtended ? load(value + low_) : zeros());
  }
  HWY_INLINE void keep(const Sum<kExtended>& sum, double* to) const {
    store(sum.high, to);
    if constexpr (kExtended) store(sum.low, to + low_);
  }

  // x_j = (z - sum R_jk x_k) / R_jj + noise / R_jj
  HWY_INLINE void solve_pivot(int32_t j) const {
    const double* const factor = work_.cells + own_cell(front_.factor_cell(j));
    const int64_t stride = batch_.stride;
    double* const inverses = row_ + j * block_;
    for (int64_t i = 0; i < count_; i += kLanes) {
      const Vec inverse = splat(1) / load(factor + i);
      Vec mode = load(factor + (width_ - j) * stride + i) * inverse;
      for (int64_t k = j + 1; k < width_; ++k) {
        const Vec slope = hn::Neg(load(factor + (k - j) * stride + i) * inverse);
        mode = hn::MulAdd(slope, load(modes_ + k * block_ + i), mode);
        store(slope, row_ + k * block_ + i);
      }
      store(mode, modes_ + j * block_ + i);
      store(inverse, inverses + i);
    }
    // The variance comes last, since it needs the covariances.
    for (int64_t k = width_ - 1; k >= j; --k) {
      for (int64_t i = 0; i < count_; i += kLanes) {
        Sum<kExtended> sum;
        if (k == j) sum.add(load(inverses + i), load(inverses + i), zeros());
        for (int64_t l = j + 1; l < width_; ++l) add(sum, load(row_ + l * block_ + i), covariance(l, k) + i);
        keep(sum, covariance(j, k) + i);
      }
    }
  }

  // With r = b - a x, the adjoint of a is  r x - a Cov  and that of b is -r.
  HWY_INLINE Vec pull_back_row(int32_t row, const double* seeds) const {
    const BlockSlots entries(batch_.entries, begin_ / block_, count_);
    const std::span<const int32_t> columns = front_.rows[row];
    const int64_t first = front_.rows.start(row);
    const bool has_target = columns.back() == width_;
    const int64_t count = std::ssize(columns) - static_cast<int64_t>(has_target);
    double* const residuals = spare_ + block_;
    double* const adjoint = spare_ + 2 * block_;
    for (int64_t e = 0; e < std::ssize(columns); ++e) entries.copy(first + e, work_.cells, row_ + e * block_);
    Vec magnification = zeros();
    for (int64_t i = 0; i < count_; i += kLanes) {
      Vec residual = has_target ? load(row_ + count * block_ + i) : zeros();
      for (int64_t e = 0; e < count; ++e) residual = hn::NegMulAdd(load(row_ + e * block_ + i), load(modes_ + columns[e] * block_ + i), residual);
      store(residual, residuals + i);
      store(hn::Neg(residual * load(seeds + i)), adjoint + i);
    }
    if (has_target && front_.moves[first + count]) entries.add(first + count, adjoint, work_.adjoints);
    for (int64_t e = 0; e < count; ++e) {
      if (!front_.moves[first + e]) continue;
      const int64_t k = columns[e];
      for (int64_t i = 0; i < count_; i += kLanes) {
        Sum<kExtended> sum;
        for (int64_t l = 0; l < count; ++l) add(sum, load(row_ + l * block_ + i), covariance(columns[l], k) + i);
        const Vec spread = kExtended ? sum.high + sum.low : sum.high;
        store(hn::MulSub(load(residuals + i), load(modes_ + k * block_ + i), spread) * load(seeds + i), adjoint + i);
        const Vec entry = load(row_ + e * block_ + i);
        magnification = hn::Max(magnification, hn::IfThenElseZero(first_lanes(count_ - i), entry * entry * load(covariance(k, k) + i)));
      }
      entries.add(first + e, adjoint, work_.adjoints);
    }
    return magnification;
  }

  const Front& front_;
  const FrontBatch& batch_;
  const FrontWork work_;
  const int64_t begin_;
  const int64_t width_;
  const int64_t block_;
  const int64_t count_;
  const int64_t low_;  // from a register to its low part
  double* const modes_;
  double* const row_;
  double* const spare_;
};

template <bool kExtended>
double solve_blocks(const Front& front, const FrontBatch& batch, const FrontWork& work) {
  Vec magnification = zeros();
  for (int64_t begin = 0; begin < batch.lanes; begin += batch.block) {
    const BlockSolver<kExtended> solver(front, batch, work, begin);
    solver.solve_pivots();
    if (work.adjoints != nullptr && front.any_moves) magnification = hn::Max(magnification, solver.pull_back_rows());
  }
  return hn::GetLane(hn::MaxOfLanes(Tag(), magnification));
}

double solve_fronts(const Front& front, const FrontBatch& batch, const FrontWork& work) {
  return work.low_cells != nullptr ? solve_blocks<true>(front, batch, work) : solve_blocks<false>(front, batch, work);
}

std::pair<double, double> extended_dot(const double* first, const double* second, int64_t count) {
  Sum<true> lanes;
  for (int64_t i = 0; i < count; i += kLanes) {
    const auto inside = first_lanes(std::min(count - i, kLanes));
    lanes.add(hn::IfThenElseZero(inside, load(first + i)), hn::IfThenElseZero(inside, load(second + i)), zeros());
  }
  std::array<double, kLanes> highs;
  store(lanes.high, highs.data());
  Sum<true> total;
  for (const double high : highs) total.add(splat(1), splat(high), zeros());
  return {hn::GetLane(total.high), hn::GetLane(total.low) + lane_sum(lanes.low)};
}

}  // namespace
}  // namespace bsm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bsm {

HWY_EXPORT(factorise_fronts);
HWY_EXPORT(solve_fronts);
HWY_EXPORT(extended_dot);

void factorise_fronts(const Front& front, const FrontBatch& batch, const FrontWork& work, double* values, FrontTotals& totals) {
  HWY_DYNAMIC_DISPATCH(factorise_fronts)(front, batch, work, values, totals);
}

double solve_fronts(const Front& front, const FrontBatch& batch, const FrontWork& work) {
  return HWY_DYNAMIC_DISPATCH(solve_fronts)(front, batch, work);
}

std::pair<double, double> extended_dot(const double* first, const double* second, int64_t count) {
  return HWY_DYNAMIC_DISPATCH(extended_dot)(first, second, count);
}

}  // namespace bsm
#endif
