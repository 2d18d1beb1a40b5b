// The group is  [design | offset] = C S,  where C is constant and each of its columns stands for one column of the
// block, or for the offset, times one scale. With C = Q T, the rows T S have the same squares.
#include "linear/compress.h"

#include <algorithm>
#include <map>

#include "expr/build.h"
#include "expr/call_runner.h"
#include "expr/factored.h"
#include "expr/operations.h"
#include "linear/affine.h"
#include "linear/factorisation.h"

namespace bsm {
namespace {

constexpr int32_t kOffset = -1;
constexpr int64_t kMostOffsetColumns = 128;
constexpr int64_t kFewestRows = 16;

class Compressor {
 public:
  explicit Compressor(const RowGroup& group)
      : group_(group), pool_(*group.offset.pool), rows_(group.design.rows), constant_{{rows_}, {}, {}} {}

  std::optional<std::vector<RowGroup>> run() {
    const Factored weight = factored(group_.weight);
    if (!weight.common()) return std::nullopt;
    constant_.weight = weight.constant;
    const Indices columns = columns_of(group_.design);
    if (2 * std::ssize(columns) >= rows_) return std::nullopt;
    lowest_column_ = columns.front();
    first_columns_.assign(columns.back() - lowest_column_ + 2, -1);
    for (const DensePiece& piece : group_.design.dense) {
      if (!add_dense(piece)) return std::nullopt;
    }
    for (const Entries& piece : group_.design.sparse) {
      if (!add_sparse(piece)) return std::nullopt;
    }
    block_columns_ = count();
    if (!add_offset() || count() - block_columns_ > kMostOffsetColumns) return std::nullopt;

    IntegralOptions options{.columns = count(), .kept = std::vector<bool>(count(), true)};
    std::fill_n(options.kept.begin(), block_columns_, false);
    const Integral integral = integrate(pool_, {std::move(constant_)}, options);
    CallRunner runner(integral.call, {}, false);
    // A zero pivot is no fault here: other rows may constrain its column.
    runner.run(nullptr);
    const Factorisation& factorisation = runner.kernel<Factorisation>();
    double squares = -2 * factorisation.sparse_residual();
    for (const Expr plain : std::span(integral.terms).subspan(2)) squares -= 2 * value_of(sum(plain))[0];
    scales_ = concat(sources_);
    std::vector<RowGroup> groups{sparse_rows(factorisation), root_rows(factorisation, squares)};
    for (RowGroup& group : groups) group.weight = broadcast(reshape(weight.source, {}), {group.design.rows});
    return groups;
  }

 private:
  int32_t count() const { return static_cast<int32_t>(stands_for_.size()); }
  bool worthwhile() const { return 2 * int64_t{count()} < rows_; }

  // The number of the column for this one of the block's, times this element of the source.
  int32_t column_for(int32_t column, Expr source, int32_t element) {
    const auto [first, fresh_source] = source_starts_.try_emplace(source.id, source_elements_);
    if (fresh_source) {
      sources_.push_back(flatten(source));
      source_elements_ += static_cast<int32_t>(source.size());
    }
    const int32_t scale = first->second + element;
    // Most columns have one scale, and are found without hashing.
    const int32_t place = column - lowest_column_ + 1;
    int32_t& first_found = first_columns_[column == kOffset ? 0 : place];
    if (first_found >= 0 && scale_of_[first_found] == scale) return first_found;
    if (first_found < 0) {
      first_found = count();
    } else if (const auto [entry, fresh] =
                   columns_.try_emplace(int64_t{scale} << 32 | static_cast<uint32_t>(column), count());
               !fresh) {
      return entry->second;
    }
    stands_for_.push_back(column);
    scale_of_.push_back(scale);
    return count() - 1;
  }

  bool add_dense(const DensePiece& piece) {
    if (2 * std::ssize(piece.columns) >= rows_ || (piece.matrix->moves && piece.matrix->kind == Kind::kCall))
      return false;
    const std::optional<Factored> matrix = commonly_factored(piece.matrix);
    const std::optional<Factored> row_scale = commonly_factored(piece.row_scale);
    if (!matrix || !row_scale) return false;
    const Expr source = piece.column_scale * (flatten(matrix->source) * flatten(row_scale->source));
    const bool common = unrepeated(source).size() == 1;
    Indices columns;
    for (int32_t j = 0; j < std::ssize(piece.columns); ++j) {
      columns.push_back(column_for(piece.columns[j], common ? unrepeated(source) : source, common ? 0 : j));
    }
    constant_.design.dense.push_back(
        {matrix->constant, std::move(columns), row_scale->constant, filled(pool_, piece.column_scale.shape(), 1)});
    return worthwhile();
  }

  static std::optional<Factored> commonly_factored(Expr a) {
    Factored parts = factored(a);
    return parts.common() ? std::optional(std::move(parts)) : std::nullopt;
  }

  bool add_sparse(const Entries& piece) {
    const Factored values = factored(piece.values);
    Indices columns(piece.columns.size());
    for (size_t i = 0; i < columns.size(); ++i) {
      const int32_t element = values.common() ? 0 : values.index[i];
      if (element < 0 || !worthwhile()) return false;
      const bool as_before =
          i > 0 && piece.columns[i] == piece.columns[i - 1] && (values.common() || element == values.index[i - 1]);
      columns[i] = as_before ? columns[i - 1] : column_for(piece.columns[i], values.source, element);
    }
    constant_.design.sparse.push_back({piece.rows, std::move(columns), values.constant});
    return worthwhile();
  }

  // An addend is a constant, constants times a few scales, or a constant matrix times a short vector.
  bool add_offset() {
    const std::optional<Exprs> parts = addends(group_.offset, kMostOffsetColumns);
    if (!parts) return false;
    Exprs fixed{filled(pool_, {rows_}, 0)};
    for (const Expr addend : *parts) {
      if (!addend->moves) {
        fixed.push_back(addend);
      } else if (!add_product(addend) && !add_sparse({iota(rows_), Indices(rows_, kOffset), addend})) {
        return false;
      }
    }
    constant_.offset = add_all(std::move(fixed));
    return true;
  }

  bool add_product(Expr addend) {
    for (const Expr node : pool_.at(pool_.reachable(
             std::span(&addend.id, 1), [&](Id id) { return pool_[id].size < rows_ || !pool_[id].moves; }))) {
      if (node->kind != Kind::kCall || !node->moves || node.size() < rows_ || node->operation->name() != "@") continue;
      const Expr vector = node.input(1);
      if (node.input(0)->moves || vector.size() > kMostOffsetColumns) return false;
      const Affine form = affine_forms({addend}, {vector})[0];
      if (form.obstacle || uniform_value(form.offset) != 0 || form.design.pieces() != 1 || form.design.dense.empty())
        return false;
      DensePiece piece = form.design.dense[0];
      piece.column_scale = piece.column_scale * gather(vector, piece.columns);
      std::ranges::fill(piece.columns, kOffset);
      return add_dense(piece);
    }
    return false;
  }

  Expr scales_at(std::span<const int32_t> columns) const {
    const Indices places = picked(scale_of_, columns);
    // Reading a lone source itself keeps a common scale a scalar.
    const auto [lowest, highest] =
        places.empty() ? std::pair(0, 0) : std::pair(std::ranges::min(places), std::ranges::max(places));
    int64_t start = 0;
    for (const Expr source : sources_) {
      if (lowest >= start && highest < start + source.size()) {
        Indices own = places;
        for (int32_t& place : own) place -= static_cast<int32_t>(start);
        return gather(source, std::move(own));
      }
      start += source.size();
    }
    return gather(scales_, places);
  }

  // `numbers` holds the offset's columns one after another, and last the target.
  Expr offset_from(const std::vector<double>& numbers, int64_t rows) const {
    const Indices columns = iota(count() - block_columns_, block_columns_);
    const Expr table = pool_.data(numbers);
    Exprs terms{-view(table, std::ssize(columns) * rows, {rows})};
    if (columns.size() > 4) return terms[0] + matmul(scales_at(columns), view(table, 0, {std::ssize(columns), rows}));
    for (size_t j = 0; j < columns.size(); ++j) {
      terms.push_back(view(table, static_cast<int64_t>(j) * rows, {rows}) *
                      scales_at(std::span(columns).subspan(j, 1)));
    }
    return add_all(std::move(terms));
  }

  RowGroup sparse_rows(const Factorisation& factorisation) const {
    std::vector<Factorisation::SparseRow> rows;
    factorisation.each_sparse_row([&](const Factorisation::SparseRow& row) { rows.push_back(row); });
    std::ranges::reverse(rows);
    const int64_t size = std::ssize(rows);
    std::vector<double> offsets((count() - block_columns_ + 1) * size);
    std::vector<double> numbers;
    Entries entries;
    for (int32_t i = 0; i < size; ++i) {
      for (size_t j = 0; j <= rows[i].columns.size(); ++j) {
        const int32_t column = j < rows[i].columns.size() ? rows[i].columns[j] : count();
        if (column >= block_columns_) {
          offsets[(column - block_columns_) * size + i] = rows[i][j];
          continue;
        }
        entries.rows.push_back(i);
        entries.columns.push_back(column);
        numbers.push_back(rows[i][j]);
      }
    }
    RowGroup group{{size}, offset_from(offsets, size), {}};
    if (size == 0) return group;
    entries.values = pool_.data(numbers) * scales_at(entries.columns);
    entries.columns = picked(stands_for_, entries.columns);
    group.design.sparse.push_back(std::move(entries));
    return group;
  }

  RowGroup root_rows(const Factorisation& factorisation, double other_squares) const {
    const Triangle& root = factorisation.root();
    const int64_t size = root.width() + 1;
    const int64_t width = root.width() - (count() - block_columns_);
    Buffer matrix(size * width);
    std::vector<double> offsets((size - width) * size);
    for (int64_t i = 0; i < size; ++i) {
      std::copy_n(root.row(i), width, matrix.data() + i * width);
      for (int64_t j = width; j < size; ++j) offsets[(j - width) * size + i] = root.row(i)[j];
    }
    offsets.back() = std::sqrt(root.corner() * root.corner() + other_squares);
    RowGroup group{{size}, offset_from(offsets, size), {}};
    const auto columns = std::span(factorisation.plan().root_columns).first(width);
    if (width == 0) return group;
    group.design.dense.push_back({pool_.data(Array({size, width}, std::move(matrix))), picked(stands_for_, columns),
                                  filled(pool_, {size}, 1), scales_at(columns), true});
    return group;
  }

  const RowGroup& group_;
  Pool& pool_;
  int64_t rows_;
  RowGroup constant_;
  std::unordered_map<int64_t, int32_t> columns_;
  Indices first_columns_;  // for the offset, and then for each column of the block from the lowest
  int32_t lowest_column_ = 0;
  Indices stands_for_;
  Indices scale_of_;
  int32_t block_columns_ = 0;  // those of the offset come after them
  Exprs sources_;
  std::unordered_map<Id, int32_t> source_starts_;
  int32_t source_elements_ = 0;
  Expr scales_;
};

}  // namespace

std::vector<RowGroup> compressed(RowGroup group) {
  if (group.design.rows >= kFewestRows && !group.design.empty()) {
    if (auto fewer = Compressor(group).run()) return std::move(*fewer);
  }
  std::vector<RowGroup> same;
  same.push_back(std::move(group));
  return same;
}

}  // namespace bsm
