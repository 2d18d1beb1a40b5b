#include "linear/integral.h"

#include <algorithm>

#include "expr/build.h"
#include "expr/factored.h"
#include "expr/operations.h"
#include "linear/factorisation.h"

namespace bsm {
namespace {

// A block this narrow is one dense step, whatever its pattern.
constexpr int32_t kAlwaysDense = 8;

class IntegralOperation final : public Operation {
 public:
  explicit IntegralOperation(std::shared_ptr<const GaussianPlan> plan)
      : Operation("integral"), plan_(std::move(plan)) {}

  const GaussianPlan& plan() const { return *plan_; }

  std::unique_ptr<Kernel> kernel(Expr node, const std::vector<bool>& wanted) const override {
    node.pool->memory.require_doubles(plan_->doubles_needed(), "the factorisation");
    return std::make_unique<Factorisation>(plan_, std::ranges::count(wanted, true) > 0);
  }

  void reads(Expr node, int64_t part, Reads& out) const override {
    if (plan_->parts == 1) return Operation::reads(node, part, out);
    const Indices& starts = plan_->operand_starts;
    for (const int32_t cell : plan_->part_cells[part]) {
      const size_t operand = std::ranges::upper_bound(starts, cell) - starts.begin() - 1;
      out.push_back({operand, cell - starts[operand]});
    }
  }

 private:
  std::shared_ptr<const GaussianPlan> plan_;
};

// Walks the rows of pieces that are sorted by row: visit(row, its entries as (column, piece, place)).
struct RowEntry {
  int32_t column;
  int32_t piece;
  int32_t place;
};

template <class Visit>
void each_row(const std::vector<Entries>& pieces, int64_t rows, Visit visit) {
  Indices next(pieces.size());
  std::vector<RowEntry> entries;
  for (int32_t row = 0; row < rows; ++row) {
    entries.clear();
    for (int32_t p = 0; p < std::ssize(pieces); ++p) {
      for (int32_t& at = next[p]; at < std::ssize(pieces[p].rows) && pieces[p].rows[at] == row; ++at)
        entries.push_back({pieces[p].columns[at], p, at});
    }
    visit(row, entries);
  }
}

class Assembler {
 public:
  Assembler(Pool& pool, const IntegralOptions& options)
      : pool_(pool), options_(options), plan_(std::make_shared<GaussianPlan>()) {
    plan_->latents = options.latents;
    plan_->columns = options.columns;
    plan_->kept = static_cast<int32_t>(std::ranges::count(options.kept, true));
    pool.memory.require(100.0 * options.columns, "the plan");
  }

  Integral run(std::vector<RowGroup> groups) {
    FactorGraph graph(options_.columns);
    for (const RowGroup& group : groups) add_scopes(group.design, graph);
    const Indices parts = connected_parts(graph);
    mark_tested(parts);
    if (options_.by_part && !parts.empty()) plan_->parts = std::ranges::max(parts) + 1;
    order(std::move(graph), groups);
    for (RowGroup& group : groups) {
      if (group.design.empty()) {
        add_plain_rows(group, iota(group.design.rows));
      } else if (!add_panel(group)) {
        add_sparse_rows(group);
      }
      group = {};
    }
    if (plan_->parts > 1) list_part_cells(parts);
    // A call needs an operand, even where no row reaches the block.
    if (operands_.empty() && panel_operands_.empty()) add_operand(pool_.number(0));
    plan_in_reading_order(plan_->parts > 1 ? parts : Indices{});
    operands_.insert(operands_.end(), panel_operands_.begin(), panel_operands_.end());
    const Expr integral = call(std::make_shared<IntegralOperation>(plan_), operands_, {plan_->parts});
    terms_.insert(terms_.begin(), {integral, pool_.number(kHalfLogTwoPi * (plan_->columns - plan_->kept))});
    return {integral, std::move(terms_)};
  }

 private:
  static void add_scopes(const Design& design, FactorGraph& graph) {
    const Indices dense = columns_of({design.rows, {}, design.dense});
    if (design.sparse.empty()) return graph.add_factor(dense);
    Indices scope;
    Indices last;
    each_row(design.sparse, design.rows, [&](int32_t /*row*/, const std::vector<RowEntry>& entries) {
      if (std::ranges::equal(entries, last, {}, &RowEntry::column) && !scope.empty()) return;
      last.clear();
      for (const RowEntry& entry : entries) last.push_back(entry.column);
      scope = dense;
      scope.insert(scope.end(), last.begin(), last.end());
      std::ranges::sort(scope);
      scope.erase(std::unique(scope.begin(), scope.end()), scope.end());
      graph.add_factor(scope);
    });
  }

  // The zero pivot of a flat member can land on any column that is connected to it.
  void mark_tested(const Indices& parts) {
    if (std::ranges::count(options_.improper, true) == 0) return;
    std::vector<bool> improper_part(parts.size());
    for (size_t column = 0; column < parts.size(); ++column)
      improper_part[parts[column]] = improper_part[parts[column]] || options_.improper[column];
    for (const int32_t part : parts) plan_->tested.push_back(improper_part[part]);
  }

  // The dense pieces' columns as they stand, and then the others.
  static Indices panel_columns(const Design& design) {
    Indices columns;
    for (const DensePiece& piece : design.dense)
      columns.insert(columns.end(), piece.columns.begin(), piece.columns.end());
    const Indices sparse = columns_of({design.rows, design.sparse, {}});
    columns.insert(columns.end(), sparse.begin(), sparse.end());
    return columns;
  }

  void order(FactorGraph graph, const std::vector<RowGroup>& groups) {
    const auto kept = [&](int32_t column) { return !options_.kept.empty() && options_.kept[column]; };
    if (options_.columns <= kAlwaysDense && plan_->parts == 1) {
      ordering_.rest = iota(options_.columns);
    } else {
      std::vector<bool> may_go(options_.columns);
      for (int32_t column = 0; column < options_.columns; ++column) may_go[column] = !kept(column);
      ordering_ = order_in_rounds(std::move(graph), may_go, plan_->parts == 1);
    }
    // The largest dense design keeps its own order in the root, so that it is read where it lies.
    const auto largest = std::ranges::max_element(groups, {}, [](const RowGroup& group) {
      return group.design.dense.empty() ? 0 : group.design.dense[0].matrix.size();
    });
    Indices rank(options_.columns);
    if (largest != groups.end() && !largest->design.dense.empty()) {
      int32_t next = 0;
      for (const int32_t column : panel_columns(largest->design)) rank[column] = ++next;
    }
    std::ranges::stable_sort(ordering_.rest, {}, [&](int32_t column) {
      return kept(column) ? std::pair(1, column) : std::pair(0, rank[column]);
    });
    position_ = elimination_positions(ordering_, options_.columns);
  }

  // Rows that no column reaches are an ordinary density.
  void add_plain_rows(const RowGroup& group, const Indices& rows) {
    if (!rows.empty()) terms_.push_back(-0.5 * square(gather(group.offset, rows) * gather(group.weight, rows)));
  }

  // The pieces side by side, where their columns follow one another in the root.
  static Expr side_by_side(const Design& design) {
    Exprs matrices;
    for (const DensePiece& piece : design.dense) matrices.push_back(piece.scaled_matrix());
    const Design sparse{design.rows, design.sparse, {}};
    if (!sparse.empty()) matrices.push_back(compact_matrix(sparse, columns_of(sparse)));
    return concat(matrices);
  }

  bool add_panel(const RowGroup& group) {
    const Design& design = group.design;
    const int32_t first_root = options_.columns - static_cast<int32_t>(ordering_.rest.size());
    if (first_root == options_.columns) return false;
    const Indices positions = picked(position_, panel_columns(design));
    const auto [lowest, highest] = std::ranges::minmax(positions);
    const int64_t width = highest - lowest + 1;
    int64_t entries = 0;
    for (const DensePiece& piece : design.dense) entries += piece.matrix.size();
    for (const Entries& piece : design.sparse) entries += piece.values.size();
    if (lowest < first_root || 4 * entries < design.rows * width || (design.dense.empty() && design.rows <= width))
      return false;

    Expr matrix;
    Expr weight = group.weight;
    bool triangular = false;
    if (!is_run(positions)) {
      matrix = dense_matrix(design, width, [&, first = lowest](int32_t column) { return position_[column] - first; });
    } else if (design.pieces() > 1 || design.dense.empty()) {
      matrix = side_by_side(design);
    } else {
      const DensePiece& piece = design.dense[0];
      const bool common = unrepeated(piece.column_scale).size() == 1;
      matrix = common ? piece.matrix : piece.matrix * piece.column_scale;
      weight = weight * piece.row_scale * (common ? unrepeated(piece.column_scale) : pool_.number(1));
      triangular = piece.triangular;
    }
    weight = unrepeated(weight).size() == 1 ? unrepeated(weight) : weight;
    // A triangle that comes first is taken as R without arithmetic.
    const auto at = triangular ? 0 : std::ssize(plan_->panels);
    plan_->panels.insert(plan_->panels.begin() + at, {.rows = design.rows,
                                                      .width = width,
                                                      .first_column = lowest - first_root,
                                                      .weight_step = weight.size() == 1 ? 0 : 1,
                                                      .triangular = triangular});
    panel_operands_.insert(panel_operands_.begin() + 3 * at, {matrix, weight, target_of(group)});
    return true;
  }

  static Expr target_of(const RowGroup& group) { return -group.offset * group.weight; }

  // The first cell of the values, and the step from one to the next.
  std::pair<int32_t, int32_t> add_operand(Expr values) {
    if (unrepeated(values).size() == 1) values = unrepeated(values);
    const auto [entry, fresh] = first_cells_.try_emplace(values.id, plan_->operand_starts.back());
    if (fresh) {
      operands_.push_back(values);
      plan_->operand_starts.push_back(checked_count(static_cast<double>(entry->second + values.size()), "a design"));
      moves_.resize(plan_->operand_starts.back(), values->moves);
    }
    return {entry->second, values.size() == 1 ? 0 : 1};
  }

  static bool repeats_a_place(const std::vector<Entries>& pieces, int64_t rows) {
    bool repeats = false;
    each_row(pieces, rows, [&](int32_t /*row*/, std::vector<RowEntry>& entries) {
      std::ranges::sort(entries, {}, &RowEntry::column);
      repeats = repeats || std::ranges::adjacent_find(entries, {}, &RowEntry::column) != entries.end();
    });
    return repeats;
  }

  void add_sparse_rows(RowGroup& group) {
    std::vector<Entries>& pieces = group.design.sparse;
    for (const DensePiece& piece : group.design.dense) pieces.push_back(entries_of(piece));
    if (repeats_a_place(pieces, group.design.rows)) pieces = {merged(std::move(pieces))};
    std::vector<std::pair<int32_t, int32_t>> cells;
    for (Entries& piece : pieces) {
      cells.push_back(add_operand(piece.values * gather(group.weight, piece.rows)));
      piece.columns = picked(position_, piece.columns);
    }
    const bool has_target = uniform_value(group.offset) != 0;
    const auto target = has_target ? add_operand(target_of(group)) : std::pair(0, 0);
    Indices plain;
    each_row(pieces, group.design.rows, [&](int32_t row, std::vector<RowEntry>& entries) {
      if (entries.empty()) return plain.push_back(row);
      std::ranges::sort(entries, {}, &RowEntry::column);
      for (const auto [position, piece, place] : entries) {
        rows_.columns.push(position);
        rows_.cells.push_back(cells[piece].first + place * cells[piece].second);
      }
      if (has_target) {
        rows_.columns.push(options_.columns);
        rows_.cells.push_back(target.first + row * target.second);
      }
      rows_.columns.close();
    });
    add_plain_rows(group, plain);
  }

  // An operand that is a constant times one number can be put in the batches' order now, at no cost later.
  void plan_in_reading_order(const Indices& parts) {
    std::vector<Indices> orders(operands_.size());
    std::vector<Factored> factors;
    for (size_t i = 0; i < operands_.size(); ++i) {
      const bool worth_it =
          operands_[i].size() > kMaxLanes && operands_[i]->moves && parts.empty() && ordering_.steps.size() > 0;
      factors.push_back(worth_it ? factored(operands_[i]) : Factored{});
      if (worth_it && factors[i].common()) orders[i].resize(operands_[i].size());
    }
    plan_steps(*plan_, ordering_, std::move(rows_), moves_, parts, orders, pool_.memory);
    for (size_t i = 0; i < operands_.size(); ++i) {
      if (!orders[i].empty())
        operands_[i] = gather(factors[i].constant, std::move(orders[i])) * reshape(factors[i].source, {});
    }
  }

  void list_part_cells(const Indices& parts) {
    Indices part_at(parts.size());
    for (size_t column = 0; column < parts.size(); ++column) part_at[position_[column]] = parts[column];
    Indices entry_parts;
    for (int32_t row = 0; row < rows_.columns.size(); ++row)
      entry_parts.resize(rows_.columns.start(row + 1), part_at[rows_.columns[row][0]]);
    const Lists entries = Lists::positions_by_key(entry_parts, plan_->parts);
    for (int32_t part = 0; part < plan_->parts; ++part) plan_->part_cells.add(picked(rows_.cells, entries[part]));
  }

  Pool& pool_;
  const IntegralOptions& options_;
  std::shared_ptr<GaussianPlan> plan_;
  Ordering ordering_;
  Indices position_;
  SparseRows rows_;
  std::vector<bool> moves_;
  std::unordered_map<Id, int32_t> first_cells_;
  Exprs operands_;
  Exprs panel_operands_;
  Exprs terms_;
};

}  // namespace

Integral integrate(Pool& pool, std::vector<RowGroup> groups, const IntegralOptions& options) {
  return Assembler(pool, options).run(std::move(groups));
}

const GaussianPlan* plan_of(Expr call) {
  const auto* operation = dynamic_cast<const IntegralOperation*>(call->operation.get());
  return operation != nullptr ? &operation->plan() : nullptr;
}

std::string plan_summary(const GaussianPlan& plan) {
  return fmt::format("{} columns: {} sparse steps in {} batches, and a dense step of width {}", plan.columns,
                     plan.steps.size(), plan.batches.size(), plan.root_columns.size());
}

}  // namespace bsm
