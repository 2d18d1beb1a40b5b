// The tile is row-major and goes in panels one vector wide, each transposed while it is factorised.
// Reflector j is I - gain u u' with u = (head, column j of the tile), left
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
  std::array<double, kLanes> gain;  // 0 for a column that has none
  std::array<double, kLanes> head;
  std::array<std::array<double, kLanes>, kLanes> products;  // products[j][i]: column j of the tile by column i
};

HWY_INLINE void transpose(Block<1>& block) {
#if HWY_TARGET != HWY_SCALAR
#pragma GCC unroll 3
  for (int64_t round = 1; round < kLanes; round *= 2) {
    Block<1> before = block;
    block.each([&](Vec& value, int64_t row, int64_t) HWY_ATTR {
      const Vec lower = before.at[2 * row % kLanes][0];
      const Vec upper = before.at[2 * row % kLanes + 1][0];
      value = 2 * row < kLanes ? hn::ConcatEven(Tag(), upper, lower) : hn::ConcatOdd(Tag(), upper, lower);
    });
  }
#endif
  static_cast<void>(block);
}

class PanelFold {
 public:
  void start(const Fold& fold, int64_t first, int64_t rows, double* panel) {
    fold_ = &fold;
    first_ = first;
    rows_ = rows;
    count_ = std::min(kLanes, fold.columns - first);
    panel_ = panel;
    next_ = 0;
    each_vector(rows, [tile = fold.tile + first, stride = fold.stride, panel](int64_t row) HWY_ATTR {
      Block<1> block;
      block.read(tile + row * stride, stride);
      transpose(block);
      block.write(panel + row, kReflectorStride);
    });
  }

  // Makes reflectors for the next columns and takes them up to column `end`. Returns false if it stopped short, for an
  // exchange of rows. `stiff` is whether this tile is known to hold heavy rows.
  HWY_FLATTEN bool advance(int64_t end, bool& stiff) {
    factorise(stiff);
    each_strip(first_ + kLanes, end, [&](auto vectors, int64_t begin) HWY_ATTR { update_strip<vectors>(begin); });
    if (fold_->targets != nullptr) update_targets();
    return next_ == count_;
  }

  template <int64_t Vectors>
  HWY_NOINLINE void update_strip(int64_t begin) const;
  void exchange_heaviest_row() const;

 private:
  double* panel_column(int64_t column) const { return panel_ + column * kReflectorStride; }
  double* factor_row(int64_t column) const { return fold_->factor + (first_ + column) * fold_->stride; }
  void update_targets() const;

  // The products of `vector` with the panel's columns.
  HWY_INLINE Vec products_with(const double* vector) const {
    Block<1> sums;
    sums.clear();
    each_vector(rows_, [&, panel = panel_](int64_t row) HWY_ATTR {
      sums.each([&](Vec& sum, int64_t j, int64_t)
                    HWY_ATTR { sum = hn::MulAdd(load(vector + row), load(panel + j * kReflectorStride + row), sum); });
    });
    return lane_sums([&](int64_t j) HWY_ATTR { return sums.at[j][0]; });
  }

  // Subtracts column kApplied times its change from each later column, and returns products_with(the next column).
  template <int64_t kApplied>
  HWY_INLINE Vec sweep(Vec change) const {
    std::array<double, kLanes> numbers;
    store(change, numbers.data());
    Block<1> changes;
    changes.each([&](Vec& value, int64_t j, int64_t) HWY_ATTR { value = splat(numbers[j]); });
    Block<1> sums;
    sums.clear();
    each_vector(rows_, [&, panel = panel_](int64_t row) HWY_ATTR {
      Block<1> columns;
      columns.read(panel + row, kReflectorStride);
      columns.each([&](Vec& value, int64_t j, int64_t) HWY_ATTR {
        if (j <= kApplied) return;
        value = hn::NegMulAdd(columns.at[kApplied][0], changes.at[j][0], value);
        store(value, panel + j * kReflectorStride + row);
      });
      sums.each([&](Vec& sum, int64_t j, int64_t)
                    HWY_ATTR { sum = hn::MulAdd(columns.at[(kApplied + 1) % kLanes][0], columns.at[j][0], sum); });
    });
    return lane_sums([&](int64_t j) HWY_ATTR { return sums.at[j][0]; });
  }

  // A small pivot may only mean that the column nearly depends on earlier ones. Heavy rows outweigh the whole column.
  bool is_stiff(int64_t column, double squares, bool& stiff) const {
    double known = 0;
    for (int64_t row = -first_; row <= column && !stiff; ++row)
      known += factor_row(row)[first_ + column] * factor_row(row)[first_ + column];
    return stiff = squares > kStiffSquares * known;
  }

  void factorise(bool& stiff) {
    int64_t next = next_;
    Reflectors& reflectors = reflectors_;
    reflectors.gain = reflectors.head = {};
    for (auto& products : reflectors.products) store(zeros(), products.data());
    Vec products = products_with(panel_column(next));
    each_constant<kLanes>([&](auto column) HWY_ATTR {
      if (column != next || next == count_) return;
      store(products, reflectors.products[column].data());
      double* pivot_row = factor_row(column) + first_;
      const double squares = reflectors.products[column][column];
      const double pivot = pivot_row[column];
      const double pivot_square = pivot * pivot;
      Vec change = zeros();
      if (!(squares < kNegligibleSquares)) {
        if (squares > kStiffSquares * pivot_square && squares < kRoundoffSquares * pivot_square &&
            is_stiff(column, squares, stiff))
          return;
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
      if (++next < count_) products = sweep<column>(change);
    });
    next_ = next;
  }

  const Fold* fold_;
  int64_t first_;
  int64_t rows_;
  int64_t count_;
  int64_t next_;   // the first column without a reflector
  double* panel_;  // transposed
  Reflectors reflectors_;
};

template <int64_t Vectors>
void PanelFold::update_strip(int64_t begin) const {
  const Reflectors& reflectors = reflectors_;
  constexpr int64_t kWidth = Vectors * kLanes;
  const int64_t stride = fold_->stride;
  double* const tile = fold_->tile + begin;
  const double* const panel = panel_;
  Block<Vectors> changes;
  changes.clear();
  changes.add_product(panel, kReflectorStride, 1, tile, stride, rows_);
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
    block.add_product(panel + row, 1, kReflectorStride, stored.data(), kWidth, kLanes);
    block.write(tile + row * stride, stride);
  }
}

// update_strip for one column that lies along the lanes.
void PanelFold::update_targets() const {
  const Reflectors& reflectors = reflectors_;
  double* const targets = fold_->targets;
  const double* const panel = panel_;
  std::array<double, kLanes> changes;
  store(products_with(targets), changes.data());
  for (int64_t j = 0; j < kLanes; ++j) {
    double& own = factor_row(j)[fold_->columns];
    double change = changes[j] + reflectors.head[j] * own;
    for (int64_t earlier = 0; earlier < j; ++earlier) change += reflectors.products[j][earlier] * changes[earlier];
    changes[j] = -reflectors.gain[j] * change;
    own += reflectors.head[j] * changes[j];
  }
  each_vector(rows_, [=](int64_t row) HWY_ATTR {
    Vec value = load(targets + row);
    for (int64_t j = 0; j < kLanes; ++j)
      value = hn::MulAdd(splat(changes[j]), load(panel + j * kReflectorStride + row), value);
    store(value, targets + row);
  });
}

void PanelFold::exchange_heaviest_row() const {
  const int64_t column = next_;
  const double* entries = panel_column(column);
  const int64_t heaviest =
      std::ranges::max_element(entries, entries + rows_, {}, [](double entry) { return std::abs(entry); }) - entries;
  double* pivot_row = factor_row(column) + first_;
  for (int64_t j = column; j < kLanes; ++j) std::swap(pivot_row[j], panel_column(j)[heaviest]);
  std::swap_ranges(pivot_row + kLanes, factor_row(column) + round_up(fold_->columns, kLanes),
                   fold_->tile + heaviest * fold_->stride + first_ + kLanes);
  if (fold_->targets != nullptr) std::swap(factor_row(column)[fold_->columns], fold_->targets[heaviest]);
}

void fold_tile(const Fold& fold) {
  const int64_t columns = round_up(fold.columns, kLanes);
  std::array<PanelFold, kGroupColumns / kLanes> panels;
  int64_t reached = 0;
  bool stiff = false;
  for (int64_t group = 0; group < columns; group += kGroupColumns) {
    const int64_t end = std::min(group + kGroupColumns, columns);
    int64_t done = 0;     // panels that the columns from `end` on have taken,
    int64_t started = 0;  // and that they must
    const auto catch_up = [&]() HWY_ATTR {
      each_strip(end, columns, [&](auto vectors, int64_t begin) HWY_ATTR {
        for (int64_t i = done; i < started; ++i) panels[i].template update_strip<vectors>(begin);
      });
    };
    for (int64_t first = group; first < end; first += kLanes) {
      while (reached < fold.rows && fold.leads[reached] < first + kLanes) ++reached;
      if (reached == 0) continue;
      // With no columns left to wait, each panel can have the same memory.
      if (end == columns) started = done = 0;
      PanelFold& panel = panels[started];
      panel.start(fold, first, round_up(reached, kLanes), fold.reflectors + started++ * kLanes * kReflectorStride);
      while (!panel.advance(end, stiff)) {
        catch_up();
        done = started - 1;
        panel.exchange_heaviest_row();
      }
    }
    catch_up();
  }
  if (fold.targets == nullptr) return;
  double& corner = fold.factor[fold.columns * (fold.stride + 1)];
  corner = std::sqrt(corner * corner + dot(fold.targets, fold.targets, fold.rows));
}

void copy_rows(const Panel& rows, int64_t first, int64_t count, int64_t width, bool apart, double* to, int64_t stride) {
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
    if (fills_row && apart) continue;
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

void copy_rows(const Panel& panel, int64_t first, int64_t count, int64_t width, bool apart, double* to,
               int64_t stride) {
  HWY_DYNAMIC_DISPATCH(copy_rows)(panel, first, count, width, apart, to, stride);
}

}  // namespace bsm
#endif
