#include "linear/design.h"

#include <algorithm>
#include <set>

#include "expr/build.h"
#include "expr/operations.h"
#include "support/lists.h"

namespace bsm {
namespace {

constexpr size_t kMostPieces = 32;

Expr as_column(Expr a) { return reshape(a, {a.size(), 1}); }

DensePiece plain_piece(Expr matrix, Indices columns) {
  Pool& pool = *matrix.pool;
  return {matrix, std::move(columns), filled(pool, {matrix.shape()[0]}, 1), filled(pool, {matrix.shape()[1]}, 1)};
}

Entries reordered(const Entries& entries, const Indices& order) {
  return {picked(entries.rows, order), picked(entries.columns, order), gather(entries.values, order)};
}

// Calls visit(i, j) for each place j of the piece whose row is wanted[i].
template <class Visit>
void join(const Indices& wanted, const Entries& piece, int64_t rows, Visit visit) {
  const bool few = 16 * std::ssize(wanted) < rows;
  Indices starts(few ? 0 : rows + 1);
  if (!few) {
    for (const int32_t row : piece.rows) ++starts[row + 1];
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
  }
  const auto start = [&](int32_t row) {
    return few ? static_cast<int32_t>(std::ranges::lower_bound(piece.rows, row) - piece.rows.begin()) : starts[row];
  };
  double pairs = 0;
  for (const int32_t row : wanted) pairs += row < 0 ? 0 : start(row + 1) - start(row);
  piece.values.pool->memory.require_doubles(3.0 * checked_count(pairs, "a design"), "a design");
  for (int32_t i = 0; i < std::ssize(wanted); ++i) {
    if (wanted[i] < 0) continue;
    for (int32_t place = start(wanted[i]), end = start(wanted[i] + 1); place < end; ++place) visit(i, place);
  }
}

void add_entries(Design& design, Entries entries) {
  if (entries.rows.empty()) return;
  if (!std::ranges::is_sorted(entries.rows))
    entries = reordered(entries, Lists::positions_by_key(entries.rows, design.rows).items());
  design.sparse.push_back(std::move(entries));
}

// The sparse pieces of map * design, where a null `values` stands for ones and empty `rows` for 0, 1, 2, ...
void compose_sparse(const Entries& map, const Entries& piece, int64_t inner, Design& result) {
  Indices uses;
  Indices places;
  join(map.columns, piece, inner, [&](int32_t use, int32_t place) {
    uses.push_back(use);
    places.push_back(place);
  });
  Entries product{map.rows.empty() ? uses : picked(map.rows, uses), picked(piece.columns, places), {}};
  product.values = gather(piece.values, std::move(places));
  if (map.values) product.values = gather(map.values, std::move(uses)) * product.values;
  add_entries(result, std::move(product));
}

Entries without_zero_factors(const Entries& piece, const Array& factors) {
  Indices kept;
  for (int32_t place = 0; place < std::ssize(piece.rows); ++place) {
    if (factors[piece.rows[place]] != 0) kept.push_back(place);
  }
  return reordered(piece, kept);
}

}  // namespace

Expr DensePiece::scaled_matrix() const { return matrix * as_column(row_scale) * column_scale; }

void add_into(Design& total, Design addend) {
  if (addend.pieces() > total.pieces() && addend.pieces() > kMostPieces) std::swap(total, addend);
  std::ranges::move(addend.sparse, std::back_inserter(total.sparse));
  std::ranges::move(addend.dense, std::back_inserter(total.dense));
}

Design scale_rows(Design design, Expr factors, bool selects) {
  if (uniform_value(factors) == 1) return design;
  limit_pieces(design);
  factors = flatten(factors);
  for (Entries& piece : design.sparse) {
    if (selects && !factors->moves) piece = without_zero_factors(piece, value_of(factors));
    const Expr own = gather(factors, piece.rows);
    piece.values = selects ? times(own, piece.values) : own * piece.values;
  }
  std::erase_if(design.sparse, [](const Entries& piece) { return piece.rows.empty(); });
  for (DensePiece& piece : design.dense) {
    if (selects) piece.matrix = where(as_column(factors), piece.matrix, 0);
    piece.row_scale = selects ? times(factors, piece.row_scale) : factors * piece.row_scale;
  }
  return design;
}

Design pick_rows(const Design& design, const Indices& sources) {
  Design result{std::ssize(sources)};
  const Entries map{{}, sources, {}};
  for (const Entries& piece : design.sparse) compose_sparse(map, piece, design.rows, result);
  for (const DensePiece& piece : design.dense) {
    const auto width = static_cast<int32_t>(piece.columns.size());
    const Shape shape{result.rows, width};
    piece.matrix.pool->memory.require_doubles(2 * static_cast<double>(element_count(shape)), "a design");
    Indices places;
    places.reserve(element_count(shape));
    for (const int32_t source : sources) {
      for (int32_t j = 0; j < width; ++j) places.push_back(source < 0 ? -1 : source * width + j);
    }
    result.dense.push_back({gather(piece.matrix, std::move(places), shape), piece.columns,
                            gather(piece.row_scale, sources), piece.column_scale});
  }
  return result;
}

Design compose(const Entries& map, int64_t rows, const Design& design) {
  Design result{rows};
  for (const Entries& piece : design.sparse) compose_sparse(map, piece, design.rows, result);
  for (const DensePiece& piece : design.dense) compose_sparse(map, entries_of(piece), design.rows, result);
  // A sum over rows leaves many entries in one place.
  if (std::ssize(map.rows) > rows) {
    for (Entries& piece : result.sparse) piece = merged({piece});
  }
  return result;
}

Design compose(Expr matrix, const Design& design) {
  Design result{matrix.shape()[0]};
  Design rest{design.rows, {}, design.dense};
  for (const Entries& piece : design.sparse) {
    const bool one_a_row = std::ssize(piece.rows) == design.rows && is_run(piece.rows);
    if (!one_a_row || std::set(piece.columns.begin(), piece.columns.end()).size() < piece.columns.size()) {
      rest.sparse.push_back(piece);
      continue;
    }
    result.dense.push_back(plain_piece(matrix, piece.columns));
    result.dense.back().column_scale = piece.values;
  }
  if (!rest.empty()) {
    Indices columns = columns_of(rest);
    const Expr product = matmul(matrix, compact_matrix(rest, columns));
    result.dense.push_back(plain_piece(product, std::move(columns)));
  }
  return result;
}

Entries entries_of(const DensePiece& piece) {
  const Shape& shape = piece.matrix.shape();
  piece.matrix.pool->memory.require_doubles(3 * static_cast<double>(piece.matrix.size()), "a design");
  Entries entries{strided_indices(shape, {1, 0}), picked(piece.columns, strided_indices(shape, {0, 1})),
                  flatten(piece.scaled_matrix())};
  if (!piece.triangular) return entries;
  Indices upper;
  for (int32_t place = 0; place < piece.matrix.size(); ++place) {
    if (place % shape[1] >= place / shape[1]) upper.push_back(place);
  }
  return reordered(entries, upper);
}

Entries merged(std::vector<Entries> pieces) {
  std::vector<std::pair<int64_t, int32_t>> keyed;
  Exprs values;
  for (const Entries& piece : pieces) {
    for (size_t i = 0; i < piece.rows.size(); ++i)
      keyed.emplace_back(int64_t{piece.rows[i]} << 32 | piece.columns[i], keyed.size());
    values.push_back(piece.values);
  }
  std::ranges::sort(keyed);
  Entries result;
  Indices places(keyed.size());
  for (size_t i = 0; i < keyed.size(); ++i) {
    if (i == 0 || keyed[i].first != keyed[i - 1].first) {
      result.rows.push_back(static_cast<int32_t>(keyed[i].first >> 32));
      result.columns.push_back(static_cast<int32_t>(keyed[i].first));
    }
    places[keyed[i].second] = static_cast<int32_t>(result.rows.size()) - 1;
  }
  result.values = scatter(concat(values), std::move(places), {std::ssize(result.rows)});
  return result;
}

void limit_pieces(Design& design) {
  if (design.dense.size() > kMostPieces) {
    const Design dense{design.rows, {}, std::move(design.dense)};
    const Indices columns = columns_of(dense);
    design.dense = {plain_piece(compact_matrix(dense, columns), columns)};
  }
  if (design.sparse.size() <= kMostPieces) return;
  // What is constant stays apart, so that it can still be compressed.
  std::vector<Entries> moving;
  std::vector<Entries> fixed;
  for (Entries& piece : design.sparse) (piece.values->moves ? moving : fixed).push_back(std::move(piece));
  design.sparse.clear();
  for (auto* pieces : {&moving, &fixed}) {
    if (!pieces->empty()) design.sparse.push_back(merged(std::move(*pieces)));
  }
}

Indices columns_of(const Design& design) {
  Indices columns;
  for (const DensePiece& piece : design.dense)
    columns.insert(columns.end(), piece.columns.begin(), piece.columns.end());
  for (const Entries& piece : design.sparse) {
    const auto [lowest, highest] = std::ranges::minmax(piece.columns);
    if (highest - lowest >= std::ssize(piece.columns)) {
      columns.insert(columns.end(), piece.columns.begin(), piece.columns.end());
      continue;
    }
    std::vector<bool> seen(highest - lowest + 1);
    for (const int32_t column : piece.columns) seen[column - lowest] = true;
    for (int32_t column = lowest; column <= highest; ++column) {
      if (seen[column - lowest]) columns.push_back(column);
    }
  }
  std::ranges::sort(columns);
  columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
  return columns;
}

Expr dense_matrix(const Design& design, int64_t width, const std::function<int32_t(int32_t)>& place) {
  const Shape shape{design.rows, width};
  Exprs values;
  Indices places;
  for (const DensePiece& piece : design.dense) values.push_back(flatten(piece.scaled_matrix()));
  for (const Entries& piece : design.sparse) values.push_back(piece.values);
  values[0].pool->memory.require_doubles(2 * static_cast<double>(element_count(shape)), "a dense design");
  for (const DensePiece& piece : design.dense) {
    Indices own = piece.columns;
    std::ranges::transform(own, own.begin(), place);
    for (int64_t row = 0; row < design.rows; ++row) {
      for (const int32_t column : own) places.push_back(static_cast<int32_t>(row * width + column));
    }
  }
  for (const Entries& piece : design.sparse) {
    for (size_t i = 0; i < piece.rows.size(); ++i)
      places.push_back(static_cast<int32_t>(piece.rows[i] * width + place(piece.columns[i])));
  }
  return scatter(concat(values), std::move(places), shape);
}

Expr compact_matrix(const Design& design, const Indices& columns) {
  return dense_matrix(design, std::ssize(columns), [&](int32_t column) {
    return static_cast<int32_t>(std::ranges::lower_bound(columns, column) - columns.begin());
  });
}

Expr apply(const Design& design, Expr x, bool absolute) {
  const auto sized = [&](Expr a) { return absolute ? abs(a) : a; };
  Exprs terms;
  for (const Entries& piece : design.sparse)
    terms.push_back(scatter(sized(piece.values * gather(x, piece.columns)), piece.rows, {design.rows}));
  for (const DensePiece& piece : design.dense) {
    terms.push_back(sized(piece.row_scale) *
                    matmul(sized(piece.matrix), sized(piece.column_scale * gather(x, piece.columns))));
  }
  return add_all(std::move(terms));
}

}  // namespace bsm
