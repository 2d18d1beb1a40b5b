// Row-major, in panels one vector wide. Reflector j is I - gain u u' with u = (head, column j of the tile), left
// unnormalised: one pass over the tile applies it to the panel and gathers the products that the next one needs.
#include "linalg/householder.h"

#include <algorithm>
#include <array>
#include <cmath>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "linalg/householder.cpp"
#include <hwy/foreach_target.h>

#include "linalg/block_product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bsm::HWY_NAMESPACE {
namespace {

// A sum of squares below this has lost digits to underflow, and its column counts as zero.
constexpr double kNegligibleSquares = 1e-300;
// A tile that outweighs R's row by more than the first ratio would wash that row out, so the two change places.
// Past the second, the row is roundoff.
constexpr double kStiffSquares = 1e6;
constexpr double kRoundoffSquares = 1e27;

struct Reflectors {
  std::array<double, kLanes> gain{};  // 0 for a column that has none
  std::array<double, kLanes> head{};
  std::array<std::array<double, kLanes>, kLanes> products;  // products[j][i]: column j of the tile by column i
};

class PanelFold {
 public:
  PanelFold(const Fold& fold, int64_t first, int64_t rows, bool& stiff)
      : fold_(fold), first_(first), rows_(rows), count_(std::min(kLanes, fold.columns - first)), stiff_(stiff) {}

  void run() {
    const double* from = fold_.tile + first_;
    const int64_t stride = fold_.stride;
    for (double *to = panel_row(0), *end = panel_row(rows_); to < end; to += kLanes, from += stride) store(load(from), to);
    for (int64_t column = 0; column < count_;) {
      Reflectors reflectors;
      column = factorise(column, reflectors);
      each_strip(first_ + kLanes, round_up(fold_.columns, kLanes),
                 [&](auto vectors, int64_t begin) HWY_ATTR { update_strip<vectors>(reflectors, begin); });
      if (column < count_) exchange_heaviest_row(column);
    }
  }

 private:
  double* tile_row(int64_t row) const { return fold_.tile + row * fold_.stride; }
  double* panel_row(int64_t row) const { return fold_.reflectors + row * kLanes; }
  double* factor_row(int64_t column) const { return fold_.factor + (first_ + column) * fold_.stride; }

  // Subtracts (column `applied`) * change from every row, and returns the products of column `next` with all columns.
  template <bool kApply>
  HWY_INLINE Vec sweep(int64_t applied, Vec change, int64_t next) const {
    const auto next_lane = hn::IndicesFromVec(Tag(), hn::Set(hn::RebindToSigned<Tag>(), next));
    Block<1> sums;
    sums.clear();
    double* const end = panel_row(rows_);
    for (double* rows = panel_row(0); rows < end; rows += kLanes * kLanes) {
      sums.each([&](Vec& sum, int64_t row, int64_t) HWY_ATTR {
        double* entries = rows + row * kLanes;
        Vec value = load(entries);
        if constexpr (kApply) {
          value = hn::NegMulAdd(splat(entries[applied]), change, value);
          store(value, entries);
        }
        sum = hn::MulAdd(hn::TableLookupLanes(value, next_lane), value, sum);
      });
    }
#pragma GCC unroll 3
    for (int64_t half = kLanes / 2; half > 0; half /= 2) {
#pragma GCC unroll 4
      for (int64_t row = 0; row < half; ++row) sums.at[row][0] += sums.at[row + half][0];
    }
    return sums.at[0][0];
  }

  // A small pivot may only mean that the column nearly depends on earlier ones. Heavy rows outweigh the whole column.
  bool is_stiff(int64_t column, double squares) const {
    double known = 0;
    for (int64_t row = -first_; row <= column && !stiff_; ++row) known += factor_row(row)[first_ + column] * factor_row(row)[first_ + column];
    return stiff_ = squares > kStiffSquares * known;
  }

  // Returns the first column left undone: count_, or one whose rows must be exchanged first.
  int64_t factorise(int64_t column, Reflectors& reflectors) const {
    for (auto& products : reflectors.products) store(zeros(), products.data());
    for (Vec products = sweep<false>(0, zeros(), column); column < count_; ++column) {
      store(products, reflectors.products[column].data());
      double* pivot_row = factor_row(column) + first_;
      const double squares = reflectors.products[column][column];
      const double pivot = pivot_row[column];
      const double pivot_square = pivot * pivot;
      Vec change = zeros();
      if (!(squares < kNegligibleSquares)) {
        if (squares > kStiffSquares * pivot_square && squares < kRoundoffSquares * pivot_square && is_stiff(column, squares)) return column;
        const double norm = std::copysign(std::sqrt(pivot_square + squares), pivot);
        const double head = pivot + norm;
        const double gain = 1 / (norm * head);
        reflectors.head[column] = head;
        reflectors.gain[column] = gain;
        const Vec before = load(pivot_row);
        change = hn::IfThenZeroElse(first_lanes(column + 1), hn::MulAdd(splat(head), before, products) * splat(gain));
        const auto on_diagonal = hn::Iota(Tag(), 0) == splat(static_cast<double>(column));
        store(hn::IfThenElse(on_diagonal, splat(-norm), hn::NegMulAdd(splat(head), change, before)), pivot_row);
      }
      if (column + 1 < count_) products = sweep<true>(column, change, column + 1);
    }
    return column;
  }

  template <int64_t Vectors>
  HWY_NOINLINE void update_strip(const Reflectors& reflectors, int64_t begin) const {
    constexpr int64_t kWidth = Vectors * kLanes;
    const int64_t stride = fold_.stride;
    double* const tile = fold_.tile + begin;
    const double* const panel = fold_.reflectors;
    Block<Vectors> changes;
    changes.clear();
    changes.add_product(panel, 1, kLanes, tile, stride, rows_);
    double* const factor = factor_row(0) + begin;
    changes.each([&](Vec& change, int64_t row, int64_t column) HWY_ATTR {
      double* entries = factor + row * stride + column;
      const Vec head = splat(reflectors.head[row]);
      change = hn::MulAdd(head, load(entries), change);
#pragma GCC unroll 8
      for (int64_t earlier = 0; earlier < row; ++earlier) {
        change = hn::MulAdd(splat(reflectors.products[row][earlier]), changes.at[earlier][column / kLanes], change);
      }
      change *= splat(-reflectors.gain[row]);
      store(hn::MulAdd(head, change, load(entries)), entries);
    });
    HWY_ALIGN std::array<double, kLanes * kWidth> stored;
    changes.write(stored.data(), kWidth);
    for (int64_t row = 0, rows = rows_; row < rows; row += kLanes) {
      Block<Vectors> block;
      block.read(tile + row * stride, stride);
      block.add_product(panel + row * kLanes, kLanes, 1, stored.data(), kWidth, kLanes);
      block.write(tile + row * stride, stride);
    }
  }

  void exchange_heaviest_row(int64_t column) const {
    int64_t heaviest = 0;
    for (int64_t row = 1; row < rows_; ++row) {
      if (std::abs(panel_row(row)[column]) > std::abs(panel_row(heaviest)[column])) heaviest = row;
    }
    double* pivot_row = factor_row(column) + first_;
    std::swap_ranges(pivot_row + column, pivot_row + kLanes, panel_row(heaviest) + column);
    std::swap_ranges(pivot_row + kLanes, factor_row(column) + fold_.stride, tile_row(heaviest) + first_ + kLanes);
  }

  const Fold& fold_;
  int64_t first_;
  int64_t rows_;
  int64_t count_;
  bool& stiff_;  // whether this tile is known to hold heavy rows
};

void fold_tile(const Fold& fold) {
  int64_t reached = 0;
  bool stiff = false;
  for (int64_t first = 0; first < fold.columns; first += kLanes) {
    while (reached < fold.rows && fold.leads[reached] < first + kLanes) ++reached;
    if (reached > 0) PanelFold(fold, first, round_up(reached, kLanes), stiff).run();
  }
}

void copy_rows(const Panel& rows, int64_t first, int64_t count, int64_t width, double* to, int64_t stride) {
  const Panel panel = rows;
  const int64_t whole = panel.width / kLanes * kLanes;
  const auto tail = first_lanes(panel.width - whole);
  const bool fills_row = panel.width == width;
  const auto at_target = hn::Iota(Tag(), 0) == splat(static_cast<double>(width - whole));
  if (!fills_row) std::fill_n(to, count * stride, 0.0);
  for (int64_t row = first; row < first + count; ++row, to += stride) {
    const double* from = panel.matrix + row * panel.width;
    const Vec weight = splat(panel.weight(row));
    double* entries = to + panel.first_column;
    for (int64_t i = 0; i < whole; i += kLanes) store(weight * load(from + i), entries + i);
    const Vec last = hn::IfThenElseZero(tail, weight * load(from + whole));
    if (fills_row) {
      store(hn::IfThenElse(at_target, splat(panel.targets[row]), last), entries + whole);
    } else {
      hn::BlendedStore(last, tail, Tag(), entries + whole);
      to[width] = panel.targets[row];
    }
  }
}

}  // namespace
}  // namespace bsm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bsm {

HWY_EXPORT(fold_tile);
HWY_EXPORT(copy_rows);

void fold_tile(const Fold& fold) { HWY_DYNAMIC_DISPATCH(fold_tile)(fold); }

void copy_rows(const Panel& panel, int64_t first, int64_t count, int64_t width, double* to, int64_t stride) {
  HWY_DYNAMIC_DISPATCH(copy_rows)(panel, first, count, width, to, stride);
}

}  // namespace bsm
#endif
