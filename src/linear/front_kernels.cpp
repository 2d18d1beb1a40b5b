// A batch of fronts, one in each lane. Values are read where they lie and written where they belong, through a table of
// pointers to blocks of lanes. Vector stores may alias anything, so the loops work on local copies of those pointers.
#include <algorithm>
#include <numbers>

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

class BlockFactoriser {
 public:
  BlockFactoriser(const Front& front, const FrontBatch& batch, const FrontWork& work, int64_t begin)
      : front_(front),
        batch_(batch),
        sources_(work.sources),
        homes_(work.homes),
        begin_(begin),
        count_(std::min(batch.block, batch.lanes - begin)),
        spare_(work.registers + front.entries() * batch.block) {
    for (int64_t entry = 0; entry < front.entries(); ++entry) {
      sources_[entry] = nullptr;
      homes_[entry] = work.registers + entry * batch.block;
    }
    const BlockSlots slots(batch.entries, begin / batch.block, count_);
    for (int64_t slot = 0; slot < std::ssize(front.loaded); ++slot) {
      sources_[front.loaded[slot]] = slots.read(slot, work.cells, homes_[front.loaded[slot]]);
    }
    each_output(work.cells, [&](int32_t entry, double* cells) HWY_ATTR { homes_[entry] = cells; });
    for (const Front::Rotation rotation : front.rotations) rotate(rotation);
    each_output(work.cells, [&](int32_t entry, double* to) HWY_ATTR {
      const double* from = sources_[entry];
      if (from != to)
        each_vector(count_, [=](int64_t i) HWY_ATTR { store(from != nullptr ? load(from + i) : zeros(), to + i); });
    });
  }

  // Calls visit(first lane, vector) for the residuals, with zeros past the last lane; or for the pivots, with ones.
  template <class Visit>
  HWY_INLINE void each_residual(Visit visit) const {
    for (const int32_t entry : front_.residuals) each_padded(sources_[entry], count_, zeros(), visit);
  }
  template <class Visit>
  HWY_INLINE void each_pivot(Visit visit) const {
    for (int32_t j = 0; j < front_.pivots; ++j)
      each_padded(homes_[front_.factor[front_.place(j, j)]], count_, splat(1), visit);
  }

  void add_by_part(double* values) const {
    double* const totals = spare_;
    each_vector(count_, [=](int64_t i) HWY_ATTR { store(zeros(), totals + i); });
    each_residual([=](int64_t i, Vec residual)
                      HWY_ATTR { store(hn::MulAdd(splat(0.5) * residual, residual, load(totals + i)), totals + i); });
    each_pivot([=](int64_t i, Vec pivot)
                   HWY_ATTR { store(load(totals + i) + vector_log(hn::Abs(pivot)), totals + i); });
    for (int64_t i = 0; i < count_; ++i) values[batch_.parts[begin_ + i]] -= totals[i];
  }

 private:
  template <class Visit>
  HWY_INLINE void each_output(double* cells, Visit visit) const {
    for (int64_t c = 0; c < std::ssize(front_.factor); ++c)
      visit(front_.factor[c], cells + batch_.first_factor + c * batch_.stride + begin_);
    for (int64_t c = 0; c < std::ssize(front_.leftover_entries); ++c) {
      visit(front_.leftover_entries[c], cells + batch_.first_leftover + c * batch_.stride + begin_);
    }
  }

  // Calls work(turn), where turn(i, cosine, sine) rotates one vector of the two rows' entries in this column.
  template <class Work>
  HWY_INLINE void with_column(Front::Rotation rotation, int32_t column, Work work) const {
    const double* const x = sources_[rotation.keeper + column];
    const double* const y = sources_[rotation.zeroed + column];
    double* const x_out = homes_[rotation.keeper + column];
    double* const y_out = homes_[rotation.zeroed + column];
    sources_[rotation.keeper + column] = x_out;
    sources_[rotation.zeroed + column] = y_out;
    const auto with_sides = [=](auto first, auto second) HWY_ATTR {
      work([=](int64_t i, Vec cosine, Vec sine) HWY_ATTR {
        const Vec a = first ? load(x + i) : zeros();
        const Vec b = second ? load(y + i) : zeros();
        store(hn::MulAdd(cosine, a, sine * b), x_out + i);
        store(hn::NegMulAdd(sine, a, cosine * b), y_out + i);
      });
    };
    if (y == nullptr) return with_sides(std::true_type(), std::false_type());
    if (x == nullptr) return with_sides(std::false_type(), std::true_type());
    with_sides(std::true_type(), std::true_type());
  }

  HWY_INLINE void rotate(Front::Rotation rotation) const {
    const int64_t count = count_;
    double* const cosines = spare_;
    double* const sines = spare_ + batch_.block;
    const double* const x = std::exchange(sources_[rotation.keeper], homes_[rotation.keeper]);
    const double* const y = std::exchange(sources_[rotation.zeroed], nullptr);
    double* const lengths = homes_[rotation.keeper];
    // The first column turns while the divider is busy with the angles.
    const auto find_angles = [=](auto turn) HWY_ATTR {
      each_vector(count, [=](int64_t i) HWY_ATTR {
        const Vec a = load(x + i);
        const Vec b = load(y + i);
        const Vec squares = hn::MulAdd(a, a, b * b);
        const auto negligible = squares < splat(kNegligibleSquares);
        const Vec length = hn::Sqrt(squares);
        const Vec inverse = splat(1) / length;
        const Vec cosine = hn::IfThenElse(negligible, splat(1), a * inverse);
        const Vec sine = hn::IfThenZeroElse(negligible, b * inverse);
        store(cosine, cosines + i);
        store(sine, sines + i);
        store(hn::IfThenElse(negligible, a, length), lengths + i);
        turn(i, cosine, sine);
      });
    };
    bool found = false;
    for (int32_t column = 1; column <= rotation.later; ++column) {
      if (sources_[rotation.keeper + column] == nullptr && sources_[rotation.zeroed + column] == nullptr) continue;
      if (!std::exchange(found, true)) {
        with_column(rotation, column, find_angles);
        continue;
      }
      with_column(rotation, column, [=](auto turn) HWY_ATTR {
        each_vector(count, [=](int64_t i) HWY_ATTR { turn(i, load(cosines + i), load(sines + i)); });
      });
    }
    if (!found) find_angles([](int64_t, Vec, Vec) HWY_ATTR {});
  }

  const Front& front_;
  const FrontBatch& batch_;
  const double** const sources_;  // where each entry is now; null for zero
  double** const homes_;          // where it goes when it changes
  const int64_t begin_;
  const int64_t count_;
  double* const spare_;
};

HWY_FLATTEN void factorise_fronts(const Front& front, const FrontBatch& batch, const FrontWork& work, double* values,
                                  FrontTotals& totals) {
  Vec smallest = splat(totals.smallest_pivot);
  Vec squares = zeros();
  LogSum logs;
  for (int64_t begin = 0; begin < batch.lanes; begin += batch.block) {
    const BlockFactoriser block(front, batch, work, begin);
    block.each_residual([&](int64_t, Vec residual) HWY_ATTR { squares = hn::MulAdd(residual, residual, squares); });
    block.each_pivot([&](int64_t, Vec pivot) HWY_ATTR {
      smallest = hn::Min(smallest, hn::Abs(pivot));
      logs.add(hn::Abs(pivot));
    });
    if (!batch.parts.empty()) block.add_by_part(values);
  }
  const double residual_squares = lane_sum(squares);
  totals.smallest_pivot = hn::GetLane(hn::MinOfLanes(Tag(), smallest));
  totals.residual_squares += residual_squares;
  if (batch.parts.empty()) values[0] -= logs.total() + residual_squares / 2;
}

// A sum of products, which in extended precision also keeps what each rounding lost.
template <bool kExtended>
struct Sum {
  HWY_INLINE Sum() : high(zeros()), low(zeros()) {}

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
  HWY_INLINE void add(Vec factor, const double* value, int64_t to_low) {
    add(factor, load(value), kExtended ? load(value + to_low) : zeros());
  }

  Vec high;
  Vec low;
};

// The pointers of a short sum in registers, or those of a long one in a table.
template <int64_t kFixed>
struct Pointers {
  template <class Nth>
  HWY_INLINE Pointers(int64_t count, const double** table, Nth nth) : count_(count), table_(table) {
    for (int64_t i = 0; i < size(); ++i) (kFixed > 0 ? fixed_[i] : table_[i]) = nth(i);
  }
  HWY_INLINE int64_t size() const { return kFixed > 0 ? kFixed : count_; }
  HWY_INLINE const double* operator[](int64_t i) const { return kFixed > 0 ? fixed_[i] : table_[i]; }

 private:
  int64_t count_;
  const double** table_;
  std::array<const double*, kFixed + 1> fixed_{};
};

template <class Work>
HWY_INLINE void with_count(int64_t count, Work work) {
  if (count == 1) return work(std::integral_constant<int64_t, 1>());
  if (count == 2) return work(std::integral_constant<int64_t, 2>());
  work(std::integral_constant<int64_t, 0>());
}

// One block's backward pass. Row j of the table holds column j's covariances and, last, its mode.
template <bool kExtended>
class BlockSolver {
 public:
  BlockSolver(const Front& front, const FrontBatch& batch, const FrontWork& work, int64_t begin)
      : front_(front),
        batch_(batch),
        work_(work),
        begin_(begin),
        width_(front.width),
        count_(std::min(batch.block, batch.lanes - begin)),
        row_(width_ * (width_ + 1)),
        table_(work.sources + row_) {
    const BlockSlots slots(batch.moments, begin / batch.block, count_);
    for (int64_t j = front.pivots, slot = 0; j < width_; ++j) {
      for (int64_t k = j; k <= width_; ++k, ++slot) {
        double* const spare = spare_register(j * (width_ + 1) + k);
        if (!batch.moments_at_hand.empty() && batch.moments_at_hand[slot]) {
          set_moment(j, k, spare);
          continue;
        }
        set_moment(j, k, slots.read(slot, work.cells, spare));
        if (kExtended) slots.read(slot, work.cells + work.low, spare + work.low);
      }
    }
    for (int32_t j = front.pivots - 1; j >= 0; --j)
      with_count(width_ - j - 1, [&](auto fixed) HWY_ATTR { solve_pivot<fixed>(j); });
  }

  HWY_INLINE Vec pull_back_rows() const {
    double* const seeds = spare_register(row_ + width_ + 1);
    if (batch_.parts.empty()) {
      each_vector(count_, [=, seed = splat(work_.seeds[0])](int64_t i) HWY_ATTR { store(seed, seeds + i); });
    } else {
      for (int64_t i = 0; i < count_; ++i) seeds[i] = work_.seeds[batch_.parts[begin_ + i]];
    }
    Vec magnification = zeros();
    for (int32_t row = 0; row < front_.rows.size(); ++row) {
      const std::span<const int32_t> columns = front_.rows[row];
      const auto moves = front_.moves.begin() + front_.rows.start(row);
      if (std::count(moves, moves + std::ssize(columns), true) == 0) continue;
      const int64_t count = std::ssize(columns) - static_cast<int64_t>(columns.back() == width_);
      with_count(count, [&](auto fixed) HWY_ATTR {
        magnification = hn::Max(magnification, pull_back_row<fixed>(row, count, seeds));
      });
    }
    return magnification;
  }

 private:
  double* spare_register(int64_t index) const { return work_.registers + index * batch_.block; }
  double* own(int64_t first, int32_t j, int64_t k) const {
    return work_.cells + first + front_.place(j, static_cast<int32_t>(k)) * batch_.stride + begin_;
  }
  const double* moment(int64_t j, int64_t k) const { return work_.sources[j * (width_ + 1) + k]; }
  void set_moment(int64_t j, int64_t k, const double* lanes) const {
    work_.sources[j * (width_ + 1) + k] = lanes;
    if (k < width_) work_.sources[k * (width_ + 1) + j] = lanes;
  }

  // x_j = z / R_jj + sum slope_k x_k + noise / R_jj,  with  slope_k = -R_jk / R_jj
  template <int64_t kFixed>
  HWY_INLINE void solve_pivot(int32_t j) const {
    const int64_t later = kFixed > 0 ? kFixed : width_ - j - 1;
    const int64_t stride = batch_.stride;
    const int64_t block = batch_.block;
    const int64_t low = work_.low;
    const double* const factor = own(batch_.first_factor, j, j);
    double* const out = own(batch_.first_moment, j, j);
    double* const slopes = spare_register(row_);
    const Pointers<kFixed> modes(later, table_, [&](int64_t l) { return moment(j + 1 + l, width_); });
    each_vector(count_, [=](int64_t i) HWY_ATTR {
      const Vec inverse = splat(1) / load(factor + i);
      Vec mode = load(factor + (later + 1) * stride + i) * inverse;
      for (int64_t l = 0; l < later; ++l) {
        const Vec slope = hn::Neg(load(factor + (l + 1) * stride + i) * inverse);
        mode = hn::MulAdd(slope, load(modes[l] + i), mode);
        store(slope, slopes + l * block + i);
      }
      store(mode, out + (later + 1) * stride + i);
      store(inverse, slopes + later * block + i);
    });
    set_moment(j, width_, out + (later + 1) * stride);
    // The variance comes last, since it needs the covariances.
    for (int64_t k = later; k >= 0; --k) {
      const Pointers<kFixed> known(later, table_, [&](int64_t l) { return moment(j + 1 + l, j + k); });
      each_vector(count_, [=](int64_t i) HWY_ATTR {
        Sum<kExtended> sum;
        if (k == 0) sum.add(load(slopes + later * block + i), load(slopes + later * block + i), zeros());
        for (int64_t l = 0; l < later; ++l) sum.add(load(slopes + l * block + i), known[l] + i, low);
        store(sum.high, out + k * stride + i);
        if (kExtended) store(sum.low, out + k * stride + i + low);
      });
      set_moment(j, j + k, out + k * stride);
    }
  }

  // With r = b - a x, the adjoint of a is  r x - a Cov  and that of b is -r.
  template <int64_t kFixed>
  HWY_INLINE Vec pull_back_row(int32_t row, int64_t count, const double* seeds) const {
    const BlockSlots slots(batch_.entries, begin_ / batch_.block, count_);
    const std::span<const int32_t> columns = front_.rows[row];
    const int64_t first = front_.rows.start(row);
    const int64_t low = work_.low;
    const auto read = [&](int64_t e) HWY_ATTR { return slots.read(first + e, work_.cells, spare_register(row_ + e)); };
    const Pointers<kFixed> entries(count, table_, read);
    const double* const target = count < std::ssize(columns) ? read(count) : nullptr;
    double* const residuals = spare_register(row_ + width_ + 2);
    double* const spare = spare_register(row_ + width_ + 3);
    const Pointers<kFixed> modes(count, table_ + count, [&](int64_t e) { return moment(columns[e], width_); });
    each_vector(count_, [=](int64_t i) HWY_ATTR {
      Vec residual = target != nullptr ? load(target + i) : zeros();
      for (int64_t e = 0; e < entries.size(); ++e)
        residual = hn::NegMulAdd(load(entries[e] + i), load(modes[e] + i), residual);
      store(residual, residuals + i);
    });
    if (target != nullptr && front_.moves[first + count]) {
      slots.add(first + count, work_.adjoints, spare,
                [=](int64_t i) HWY_ATTR { return hn::Neg(load(residuals + i) * load(seeds + i)); });
    }
    Vec magnification = zeros();
    for (int64_t e = 0; e < count; ++e) {
      if (!front_.moves[first + e]) continue;
      const double* const mode = moment(columns[e], width_);
      const Pointers<kFixed> known(count, table_ + count, [&](int64_t l) { return moment(columns[l], columns[e]); });
      slots.add(first + e, work_.adjoints, spare, [=](int64_t i) HWY_ATTR {
        Sum<kExtended> sum;
        for (int64_t l = 0; l < entries.size(); ++l) sum.add(load(entries[l] + i), known[l] + i, low);
        return hn::MulSub(load(residuals + i), load(mode + i), kExtended ? sum.high + sum.low : sum.high) *
               load(seeds + i);
      });
      if (kExtended || count == 1) continue;
      const double* const variance = moment(columns[e], columns[e]);
      const double* const entry = entries[e];
      const auto magnified = [=](int64_t i) HWY_ATTR { return load(entry + i) * load(entry + i) * load(variance + i); };
      int64_t i = 0;
      for (; i + kLanes <= count_; i += kLanes) magnification = hn::Max(magnification, magnified(i));
      if (i < count_) magnification = hn::Max(magnification, hn::IfThenElseZero(first_lanes(count_ - i), magnified(i)));
    }
    return magnification;
  }

  const Front& front_;
  const FrontBatch& batch_;
  const FrontWork work_;
  const int64_t begin_;
  const int64_t width_;
  const int64_t count_;
  const int64_t row_;  // the first register after the table's
  const double** const table_;
};

template <bool kExtended>
HWY_FLATTEN double solve_blocks(const Front& front, const FrontBatch& batch, const FrontWork& work) {
  Vec magnification = zeros();
  for (int64_t begin = 0; begin < batch.lanes; begin += batch.block) {
    const BlockSolver<kExtended> solver(front, batch, work, begin);
    if (work.adjoints != nullptr && front.any_moves) magnification = hn::Max(magnification, solver.pull_back_rows());
  }
  return hn::GetLane(hn::MaxOfLanes(Tag(), magnification));
}

double solve_fronts(const Front& front, const FrontBatch& batch, const FrontWork& work) {
  return work.low != 0 ? solve_blocks<true>(front, batch, work) : solve_blocks<false>(front, batch, work);
}

std::pair<double, double> extended_dot(const double* first, const double* second, int64_t count) {
  Sum<true> lanes;
  each_padded(first, count, zeros(), [&](int64_t i, Vec entry) HWY_ATTR {
    lanes.add(entry, hn::IfThenZeroElse(entry == zeros(), load(second + i)), zeros());
  });
  std::array<double, kLanes> highs{};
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

void factorise_fronts(const Front& front, const FrontBatch& batch, const FrontWork& work, double* values,
                      FrontTotals& totals) {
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
