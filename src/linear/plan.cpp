// Rows flow one by one: each goes to the step that eliminates its first column, and so does each row that a step
// leaves over.
#include "linear/plan.h"

#include <algorithm>

#include "linalg/inverse.h"

namespace bsm {
namespace {

// A step with more rows than this first reduces them in chunks, which have like shapes however ragged the data.
int64_t most_rows(int64_t width) { return std::max<int64_t>(12, 4 * width); }

constexpr int64_t kWideSeparator = 16;
constexpr int64_t kWidestReduced = 128;

class StepPlanner {
 public:
  StepPlanner(GaussianPlan& plan, const Ordering& ordering, SparseRows rows, const std::vector<bool>& moves,
              MemoryLimit memory)
      : plan_(plan),
        ordering_(ordering),
        rows_(std::move(rows)),
        moves_(moves),
        memory_(memory),
        inputs_(plan.operand_starts.back()),
        originals_(rows_.columns.size()),
        root_(ordering.steps.size()),
        owner_(plan.columns, root_),
        newest_(root_ + 1, -1),
        lowest_level_(root_ + 1),
        local_(plan.columns + 1) {
    for (int32_t owner = 0; owner < root_; ++owner) {
      for (const int32_t column : ordering.steps[owner].first(ordering.pivots[owner])) {
        owner_[column_at_.size()] = owner;
        column_at_.push_back(column);
      }
    }
    first_root_ = static_cast<int32_t>(column_at_.size());
    column_at_.insert(column_at_.end(), ordering.rest.begin(), ordering.rest.end());
  }

  void run(const Indices& column_parts, std::vector<Indices>& orders) {
    const Indices position = elimination_positions(ordering_, plan_.columns);
    for (int32_t row = 0; row < originals_; ++row) send(row, 0);
    for (int32_t owner = 0; owner < root_; ++owner) {
      Indices columns = picked(position, ordering_.steps[owner]);
      std::ranges::sort(columns);
      positions_.add(columns);
      plan_owner(owner);
    }
    const std::vector<Batches::Batch> batches = batches_.finish();
    reorder_operands(batches, orders);
    lay_out(batches);
    for (size_t i = 0; i < batches.size(); ++i) connect(plan_.batches[i], batches[i].steps, column_parts);
    for (size_t i = 1; i < batches.size(); ++i) note_moments_at_hand(plan_.batches[i - 1], plan_.batches[i]);
    for (int32_t owner = 0; owner < root_; ++owner) {
      plan_.step_columns.add(picked(column_at_, positions_[owner]));
      const Step& step = steps_[last_step_[owner]];
      plan_.steps.push_back({step.batch, step.lane});
    }
    plan_root();
  }

 private:
  struct Step {
    int32_t owner;
    int32_t first_leftover;  // a row
    int32_t batch = 0;
    int32_t lane = 0;
  };

  void send(int32_t row, int32_t level) {
    const int32_t owner = owner_[rows_.columns[row][0]];
    older_.push_back(std::exchange(newest_[owner], row));
    levels_.push_back(level);
  }

  Indices rows_sent_to(int32_t owner) const {
    Indices rows;
    for (int32_t row = newest_[owner]; row >= 0; row = older_[row]) rows.push_back(row);
    std::ranges::reverse(rows);
    return rows;
  }

  // Whether the rows left over are worth bringing to triangular form here.
  bool reduces_leftovers(std::span<const int32_t> separator, int64_t leftovers) const {
    const int64_t width = std::ssize(separator);
    if (width == 0) return false;
    if (separator[0] < first_root_) return leftovers > width;
    const int64_t root = plan_.columns - first_root_;
    if (width > kWideSeparator && 2 * width >= root) return false;
    // Later leads spare a wide root much of its work.
    return leftovers > width || (4 * width <= root && width <= kWidestReduced);
  }

  void plan_owner(int32_t owner) {
    const std::span<const int32_t> columns = positions_[owner];
    const auto width = static_cast<int32_t>(columns.size());
    const int32_t pivots = ordering_.pivots[owner];
    for (int32_t j = 0; j < width; ++j) local_[columns[j]] = j;
    local_[plan_.columns] = width;
    Indices rows = rows_sent_to(owner);
    const int32_t reduced = reduces_leftovers(columns.subspan(pivots), std::ssize(rows) - pivots) ? width : pivots;
    const int64_t most = most_rows(width);
    while (std::ssize(rows) > most) {
      newest_[owner] = -1;
      for (int64_t done = 0; done < std::ssize(rows); done += most) {
        const auto chunk = std::span(rows).subspan(done, std::min(most, std::ssize(rows) - done));
        lowest_level_[owner] = std::max(lowest_level_[owner], add_step(owner, chunk, 0, reduced, 0) + 1);
      }
      rows = rows_sent_to(owner);
    }
    const int32_t level = add_step(owner, rows, pivots, reduced, lowest_level_[owner]);
    last_step_.push_back(static_cast<int32_t>(steps_.size()) - 1);
    // The backward pass needs the separator's covariance, even if no row is left over for it.
    if (pivots < width)
      lowest_level_[owner_[columns[pivots]]] = std::max(lowest_level_[owner_[columns[pivots]]], level + 1);
  }

  const Front& front_for(std::span<const int32_t> rows, int32_t width, int32_t pivots, int32_t reduced, int32_t level) {
    shape_ = {width, pivots, reduced};
    for (const int32_t row : rows) {
      const auto cells = rows_.cells_of(row);
      for (size_t e = 0; e < cells.size(); ++e) {
        shape_.push_back(2 * local_[rows_.columns[row][e]] +
                         static_cast<int32_t>(row < originals_ && moves_[cells[e]]));
      }
      shape_.push_back(-1);
    }
    const auto [number, fresh] = batches_.shape_number(shape_);
    batches_.add_step(level, number);
    if (!fresh) return plan_.fronts[number];
    Lists patterns;
    std::vector<bool> moving;
    for (const int32_t code : std::span(shape_).subspan(3)) {
      if (code < 0) {
        patterns.close();
        continue;
      }
      patterns.push(code / 2);
      moving.push_back(code % 2 != 0);
    }
    memory_.require_doubles(static_cast<double>(patterns.size() + width) * (width + 1) * kMaxLanes, "a step");
    return plan_.fronts.emplace_back(width, pivots, reduced, std::move(patterns), std::move(moving));
  }

  // Returns the step's level.
  int32_t add_step(int32_t owner, std::span<const int32_t> rows, int32_t pivots, int32_t reduced, int32_t level) {
    const std::span<const int32_t> columns = positions_[owner];
    for (const int32_t row : rows) level = std::max(level, levels_[row]);
    const Front& front = front_for(rows, static_cast<int32_t>(columns.size()), pivots, reduced, level);
    steps_.push_back({owner, rows_.columns.size()});
    step_rows_.add(rows);
    memory_.require_doubles(2 * static_cast<double>(rows_.cells.size()), "the plan");
    for (int32_t leftover = 0; leftover < front.leftovers.size(); ++leftover) {
      for (const int32_t column : front.leftovers[leftover]) {
        rows_.columns.push(column == front.width ? plan_.columns : columns[column]);
        rows_.cells.push_back(-1);  // until the cells are laid out
      }
      send(rows_.columns.close(), level + 1);
    }
    return level;
  }

  void reorder_operands(const std::vector<Batches::Batch>& batches, std::vector<Indices>& orders) {
    const Indices& starts = plan_.operand_starts;
    Indices operand_of(inputs_, -1);
    for (size_t operand = 0; operand < orders.size(); ++operand) {
      std::fill_n(&operand_of[starts[operand]], orders[operand].size(), operand);
      orders[operand].clear();
    }
    Indices moved_to(inputs_, -1);
    const auto move = [&](int32_t& cell) {
      if (cell < 0 || operand_of[cell] < 0) return;
      Indices& order = orders[operand_of[cell]];
      const int32_t first = starts[operand_of[cell]];
      if (moved_to[cell] < 0) {
        moved_to[cell] = first + static_cast<int32_t>(order.size());
        order.push_back(cell - first);
      }
      cell = moved_to[cell];
    };
    for (const auto& [shape, members] : batches) {
      const Lists& patterns = plan_.fronts[shape].rows;
      for (int32_t row = 0; row < patterns.size(); ++row) {
        for (size_t entry = 0; entry < patterns[row].size(); ++entry) {
          for (const int32_t step : members) move(rows_.cells[rows_.columns.start(step_rows_[step][row]) + entry]);
        }
      }
    }
    for (const int32_t row : rows_sent_to(root_)) {
      for (int32_t entry = rows_.columns.start(row); entry < rows_.columns.start(row + 1); ++entry)
        move(rows_.cells[entry]);
    }
    for (size_t operand = 0; operand < orders.size(); ++operand) {
      if (!orders[operand].empty()) orders[operand].resize(starts[operand + 1] - starts[operand]);
    }
  }

  // Along a chain's stretches, every batch reads the same boundaries.
  void note_moments_at_hand(FrontBatch& batch, const FrontBatch& before) const {
    if (batch.front != before.front || batch.lanes > before.lanes || before.lanes > before.block ||
        batch.block != before.block)
      return;
    for (int64_t slot = 0; slot < batch.moments.slots(); ++slot)
      batch.moments_at_hand.push_back(batch.moments.lists_the_same(before.moments, slot, batch.lanes));
  }

  void lay_out(const std::vector<Batches::Batch>& batches) {
    const int64_t root_width = plan_.columns - first_root_;
    const int64_t covariances = batches.empty() ? 0 : round_up(root_width, kMaxLanes) * padded_stride(root_width);
    CellAllocator cells(inputs_);
    plan_.root_modes = cells.take(root_width);
    plan_.root_covariance = cells.take(covariances);
    int64_t registers = 0;
    for (const auto& [shape, members] : batches) {
      const Front& front = plan_.fronts[shape];
      for (int32_t lane = 0; lane < std::ssize(members); ++lane) {
        steps_[members[lane]].batch = static_cast<int32_t>(plan_.batches.size());
        steps_[members[lane]].lane = lane;
      }
      FrontBatch& batch = plan_.batches.emplace_back(FrontBatch{.front = shape, .lanes = std::ssize(members)});
      // An odd number of vectors keeps a step's cells off each other's cache sets.
      batch.stride = padded_stride(batch.lanes);
      batch.block = std::min(batch.stride, block_lanes(std::ssize(front.loaded) + front.places()));
      batch.first_factor = cells.take(front.places() * batch.stride);
      plan_.most_registers = std::max(plan_.most_registers, front.registers());
      registers = std::max(registers, batch.block * front.registers());
    }
    lay_out_leftovers(batches, cells);
    lay_out_moments(batches, cells);
    plan_.first_register = cells.take(registers);
    plan_.cell_count = cells.end();
  }

  // Leftovers and moments give their cells back after their last reader, so that a long chain stays in the cache.
  void lay_out_leftovers(const std::vector<Batches::Batch>& batches, CellAllocator& cells) {
    const auto count = static_cast<int32_t>(batches.size());
    Indices reader(rows_.columns.size(), count);
    for (int32_t step = 0; step < std::ssize(steps_); ++step) {
      for (const int32_t row : step_rows_[step]) reader[row] = steps_[step].batch;
    }
    for (int32_t number = 0; number < count; ++number) {
      FrontBatch& batch = plan_.batches[number];
      const Front& front = plan_.fronts[batch.front];
      int32_t last_reader = number;
      for (const int32_t step : batches[number].steps) {
        for (int32_t i = 0; i < front.leftovers.size(); ++i)
          last_reader = std::max(last_reader, reader[steps_[step].first_leftover + i]);
      }
      batch.first_leftover = cells.borrow(std::ssize(front.leftover_entries) * batch.stride, number, last_reader);
      for (const int32_t step : batches[number].steps) {
        int32_t* own = rows_.cells.data() + rows_.columns.start(steps_[step].first_leftover);
        for (int64_t c = 0; c < std::ssize(front.leftover_entries); ++c) {
          own[c] = static_cast<int32_t>(batch.first_leftover + c * batch.stride + steps_[step].lane);
        }
      }
    }
  }

  // The backward pass takes the batches in reverse, so its clock goes on from the forward one's.
  void lay_out_moments(const std::vector<Batches::Batch>& batches, CellAllocator& cells) {
    const auto count = static_cast<int32_t>(batches.size());
    Indices last_reader = iota(count);
    for (const Step& step : steps_) {
      for (const int32_t position : positions_[step.owner]) {
        if (position >= first_root_) break;
        int32_t& reader = last_reader[steps_[last_step_[owner_[position]]].batch];
        reader = std::min(reader, step.batch);
      }
    }
    for (int32_t number = count - 1; number >= 0; --number) {
      FrontBatch& batch = plan_.batches[number];
      batch.first_moment = cells.borrow(plan_.fronts[batch.front].places() * batch.stride, 2 * count - number,
                                        2 * count - last_reader[number]);
    }
  }

  // The cell of the covariance of two positions, the first no later; or of the first one's mode, if the second is the
  // target.
  int32_t moment_cell(int32_t first, int32_t second) const {
    if (first >= first_root_) {
      const int64_t row = first - first_root_;
      if (second == plan_.columns) return static_cast<int32_t>(plan_.root_modes + row);
      return static_cast<int32_t>(plan_.root_covariance + row * padded_stride(plan_.columns - first_root_) + second -
                                  first_root_);
    }
    const std::span<const int32_t> columns = positions_[owner_[first]];
    const Step& step = steps_[last_step_[owner_[first]]];
    const FrontBatch& batch = plan_.batches[step.batch];
    const auto column = static_cast<int32_t>(std::ranges::lower_bound(columns, second) - columns.begin());
    return static_cast<int32_t>(batch.first_moment +
                                plan_.fronts[batch.front].place(first - columns[0], column) * batch.stride + step.lane);
  }

  void connect(FrontBatch& batch, std::span<const int32_t> members, const Indices& column_parts) const {
    const Front& front = plan_.fronts[batch.front];
    batch.entries = AccessTable(batch.lanes, batch.block, [&](int64_t lane, Indices& cells) {
      for (const int32_t row : step_rows_[members[lane]])
        std::ranges::copy(rows_.cells_of(row), std::back_inserter(cells));
    });
    for (const int32_t step : column_parts.empty() ? members.first(0) : members) {
      batch.parts.push_back(column_parts[ordering_.steps[steps_[step].owner][0]]);
    }
    if (!front.has_backward_work()) return;
    batch.moments = AccessTable(batch.lanes, batch.block, [&](int64_t lane, Indices& cells) {
      const std::span<const int32_t> columns = positions_[steps_[members[lane]].owner];
      for (size_t j = front.pivots; j < columns.size(); ++j) {
        for (size_t k = j; k < columns.size(); ++k) cells.push_back(moment_cell(columns[j], columns[k]));
        cells.push_back(moment_cell(columns[j], plan_.columns));
      }
    });
  }

  void plan_root() {
    plan_.root_columns = ordering_.rest;
    Indices rows = rows_sent_to(root_);
    std::ranges::stable_sort(rows, {}, [&](int32_t row) { return rows_.columns[row][0]; });
    for (const int32_t row : rows) {
      for (const int32_t position : rows_.columns[row]) plan_.root_rows.columns.push(position - first_root_);
      std::ranges::copy(rows_.cells_of(row), std::back_inserter(plan_.root_rows.cells));
      const int32_t number = plan_.root_rows.columns.close();
      if (row < originals_ && std::ranges::any_of(rows_.cells_of(row), [&](int32_t cell) { return moves_[cell]; })) {
        plan_.moving_root_rows.push_back(number);
      }
    }
  }

  GaussianPlan& plan_;
  const Ordering& ordering_;
  SparseRows rows_;
  const std::vector<bool>& moves_;
  MemoryLimit memory_;
  int32_t inputs_;
  int32_t originals_;
  int32_t root_;  // an owner is a step of the ordering; this one is the root
  int32_t first_root_ = 0;
  Indices owner_;      // by position
  Indices column_at_;  // by position
  Lists positions_;    // by owner
  Indices newest_;     // by owner, the last row sent to it
  Indices older_;      // by row, the one sent before it
  Indices levels_;     // by row, the first level that may read it
  Indices lowest_level_;
  Indices last_step_;
  Indices local_;
  Indices shape_;
  Batches batches_;
  std::vector<Step> steps_;
  Lists step_rows_;
};

}  // namespace

double GaussianPlan::doubles_needed() const {
  const int64_t width = std::ssize(root_columns);
  return static_cast<double>(2 * cell_count + operand_starts.back()) + Triangle::doubles_needed(width) +
         Inverse::doubles_needed(width);
}

Indices elimination_positions(const Ordering& ordering, int32_t columns) {
  Indices position(columns);
  int32_t next = 0;
  for (int32_t step = 0; step < ordering.steps.size(); ++step) {
    for (const int32_t column : ordering.steps[step].first(ordering.pivots[step])) position[column] = next++;
  }
  for (const int32_t column : ordering.rest) position[column] = next++;
  return position;
}

void plan_steps(GaussianPlan& plan, const Ordering& ordering, SparseRows rows, const std::vector<bool>& moves,
                const Indices& column_parts, std::vector<Indices>& orders, MemoryLimit memory) {
  memory.require_doubles(Triangle::doubles_needed(std::ssize(ordering.rest)), "the dense step");
  plan.sparse_rows = rows.columns.size();
  StepPlanner(plan, ordering, std::move(rows), moves, memory).run(column_parts, orders);
  memory.require_doubles(plan.doubles_needed(), "the factorisation");
}

}  // namespace bsm
