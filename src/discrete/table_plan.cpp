#include "discrete/table_plan.h"

#include <algorithm>
#include <numeric>

namespace bsm {
namespace {

constexpr int32_t kShortestRun = 12;

class StagePlanner {
 public:
  explicit StagePlanner(TablePlan& plan) : plan_(plan), levels_(plan.steps.size()) {}

  void run() {
    Batches batches;
    Indices batched_steps;
    std::vector<std::pair<int32_t, TableRun>> runs;
    for (int32_t step = 0; step < plan_.steps.size();) {
      const int32_t length = run_length(step);
      const int32_t end = step + (length < kShortestRun ? 1 : length);
      int32_t level = 0;
      for (int32_t member = step; member < end; ++member) {
        for (const int32_t child : plan_.step_children[member])
          level = std::max(level, child < step ? levels_[child] + 1 : 0);
      }
      std::fill(levels_.begin() + step, levels_.begin() + end, level);
      if (length < kShortestRun) {
        batches.add_step(level, batches.shape_number(shape_of(step)).first);
        batched_steps.push_back(step);
      } else {
        runs.emplace_back(level, TableRun{plan_.states[plan_.steps[step][0]], step, length, 0, {}});
      }
      step = end;
    }
    std::ranges::stable_sort(runs, {}, [](const auto& run) { return run.first; });
    auto next_run = runs.begin();
    const auto add_runs_before = [&](int32_t level) {
      for (; next_run != runs.end() && next_run->first < level; ++next_run) add_run(std::move(next_run->second));
    };
    for (const Batches::Batch& batch : batches.finish()) {
      add_runs_before(levels_[batched_steps[batch.steps[0]]]);
      add_batch(picked(batched_steps, batch.steps));
    }
    add_runs_before(INT32_MAX);
  }

 private:
  // A factor of the model, or a child's message.
  struct Input {
    int32_t space;
    int32_t first;
    Indices strides;  // for the step's pivot and each site of its separator
  };

  // Before the messages have their cells, their strides count entries.
  void list_inputs(int32_t step, int32_t skipped_child = -1) {
    const std::span<const int32_t> sites = plan_.steps[step];
    const TableFactors& factors = plan_.factors;
    count_ = 0;
    const auto next = [&](int32_t space, int32_t first) -> Indices& {
      if (count_ == inputs_.size()) inputs_.emplace_back();
      Input& input = inputs_[count_++];
      input.space = space;
      input.first = first;
      input.strides.assign(sites.size(), 0);
      return input.strides;
    };
    for (const int32_t factor : plan_.step_factors[step]) {
      Indices& strides = next(factors.spaces[factor], factors.firsts[factor]);
      for (size_t j = 0; j < sites.size(); ++j) strides[j] = factors.stride_of(factor, sites[j]);
    }
    for (const int32_t child : plan_.step_children[step]) {
      if (child == skipped_child) continue;
      auto [first, stride] = plan_.messages[child];
      Indices& strides = next(TableFactors::kMessages, first);
      const std::span<const int32_t> own = plan_.steps[child].subspan(1);
      for (auto site = own.rbegin(); site != own.rend(); stride *= plan_.states[*site++])
        strides[std::ranges::find(sites, *site) - sites.begin()] = stride;
    }
  }
  std::span<const Input> inputs() const { return std::span(inputs_).first(count_); }

  int32_t run_length(int32_t first) const {
    if (first < no_run_before_) return 0;
    const auto links = [&](int32_t step) {
      const std::span<const int32_t> sites = plan_.steps[step];
      return sites.size() == 2 && plan_.states[sites[0]] == plan_.states[sites[1]] &&
             (step == first || plan_.steps[step - 1][1] == sites[0]);
    };
    int32_t end = first;
    while (end < plan_.steps.size() && links(end)) ++end;
    no_run_before_ = end;
    return end - first;
  }

  // Steps of one shape have alike tables, and each input's entries evenly apart along the pivot. A message's spacing is
  // known only once its batch is, so a batch is split by it later.
  Indices shape_of(int32_t step) {
    Indices shape = picked(plan_.states, plan_.steps[step]);
    shape.push_back(-1);
    list_inputs(step);
    for (const Input& input : inputs()) shape.insert(shape.end(), {input.space, input.strides[0]});
    return shape;
  }

  int64_t take_message_cells(int64_t count) {
    return std::exchange(
        plan_.message_cells,
        checked_count(static_cast<double>(plan_.message_cells + round_up(count, kMaxLanes)), "the tables"));
  }

  void add_batch(const Indices& members) {
    std::map<Indices, Indices> by_spacing;
    for (const int32_t step : members) {
      Indices spacing;
      for (const int32_t child : plan_.step_children[step]) spacing.push_back(plan_.messages[child].second);
      by_spacing[spacing].push_back(step);
    }
    for (auto& [spacing, steps] : by_spacing) add_even_batch(std::move(steps));
  }

  void add_even_batch(Indices steps) {
    const Indices sizes = picked(plan_.states, plan_.steps[steps[0]]);
    const int64_t lanes = std::ssize(steps);
    const int64_t items = element_count(joined({lanes}, Shape(sizes.begin() + 1, sizes.end())));
    TableBatch batch{sizes[0],
                     items,
                     std::min(round_up(items, kMaxLanes), block_lanes(sizes[0] + 4)),
                     take_message_cells(items),
                     plan_.chances,
                     sizes.size() == 1,
                     {},
                     {},
                     {},
                     {}};
    if (!batch.is_last) plan_.chances += (round_up(items, kMaxLanes) + kMaxLanes) * (sizes[0] + 1);
    list_inputs(steps[0]);
    for (const Input& input : inputs()) {
      batch.spaces.push_back(input.space);
      batch.pivot_strides.push_back(input.strides[0]);
    }
    // Items come in order, so the separator's states are counted up rather than divided out.
    Indices states(sizes.size());
    int64_t next_lane = 0;
    batch.firsts = AccessTable(items, batch.block, [&](int64_t /*item*/, Indices& cells) {
      if (lanes > 1) list_inputs(steps[next_lane]);
      for (const Input& input : inputs())
        cells.push_back(std::inner_product(states.begin(), states.end(), input.strides.begin(), input.first));
      if (++next_lane < lanes) return;
      next_lane = 0;
      for (size_t j = sizes.size() - 1; j > 0 && ++states[j] == sizes[j]; --j) states[j] = 0;
    });
    for (int64_t lane = 0; lane < lanes; ++lane)
      plan_.messages[steps[lane]] = {static_cast<int32_t>(batch.first_message + lane), static_cast<int32_t>(lanes)};
    batch.steps = std::move(steps);
    plan_.stages.emplace_back(std::move(batch));
  }

  static bool continues(std::vector<TableRun::Input>& earlier, const std::vector<TableRun::Input>& now,
                        int32_t length) {
    return std::ranges::equal(earlier, now, [&](TableRun::Input& first, TableRun::Input next) {
      if (length == 1) first.advance = next.first - first.first;
      next.first -= length * first.advance;
      next.advance = first.advance;
      return first == next;
    });
  }

  void add_run(TableRun run) {
    TableRun::Segment now{1, {}, {}};
    for (int32_t step = run.first_step; step < run.first_step + run.length; ++step) {
      list_inputs(step, step > run.first_step ? step - 1 : -1);
      now.singles.clear();
      now.pairs.clear();
      for (const Input& input : inputs()) {
        (input.strides[1] == 0 ? now.singles : now.pairs)
            .push_back({input.space, input.first, 0, input.strides[0], input.strides[1]});
      }
      TableRun::Segment* last = run.segments.empty() ? nullptr : &run.segments.back();
      if (last != nullptr && continues(last->singles, now.singles, last->length) &&
          continues(last->pairs, now.pairs, last->length)) {
        ++last->length;
      } else {
        run.segments.push_back(now);
      }
      plan_.messages[step] = {-1, 1};
    }
    run.first_message = take_message_cells(run.states);
    plan_.messages[run.first_step + run.length - 1].first = static_cast<int32_t>(run.first_message);
    plan_.stages.emplace_back(std::move(run));
  }

  TablePlan& plan_;
  Indices levels_;
  std::vector<Input> inputs_;
  size_t count_ = 0;
  mutable int32_t no_run_before_ = 0;
};

}  // namespace

void TableFactors::add(int32_t space, int64_t first, std::span<const int32_t> own_sites,
                       std::span<const int32_t> own_strides) {
  spaces.push_back(space);
  firsts.push_back(static_cast<int32_t>(first));
  sites.add(own_sites);
  strides.insert(strides.end(), own_strides.begin(), own_strides.end());
}

int32_t TableFactors::stride_of(int32_t factor, int32_t site) const {
  const std::span<const int32_t> own = sites[factor];
  const auto found = std::ranges::find(own, site);
  return found == own.end() ? 0 : strides[sites.start(factor) + (found - own.begin())];
}

TablePlan::TablePlan(Indices site_states, Lists ordered_steps, TableFactors tables, Shape sizes, MemoryLimit memory)
    : states(std::move(site_states)),
      steps(std::move(ordered_steps)),
      factors(std::move(tables)),
      operand_sizes(std::move(sizes)),
      messages(steps.size(), {0, 1}) {
  Indices step_of(states.size());
  double entries = 0;
  for (int32_t step = 0; step < steps.size(); ++step) {
    step_of[steps[step][0]] = step;
    double size = 1;
    for (const int32_t site : steps[step].subspan(1)) size *= states[site];
    entries += size;
  }
  memory.require_doubles(4 * entries, "the tables");
  // A table goes to the step that takes the first of its sites.
  const auto takers = [&](const Lists& scopes, size_t skipped) {
    Indices taker(scopes.size(), -1);
    for (int32_t i = 0; i < scopes.size(); ++i) {
      for (const int32_t site : scopes[i].subspan(skipped))
        taker[i] = taker[i] < 0 ? step_of[site] : std::min(taker[i], step_of[site]);
    }
    return Lists::positions_by_key(taker, steps.size());
  };
  step_factors = takers(factors.sites, 0);
  step_children = takers(steps, 1);
  Shape uncovered = operand_sizes;
  for (int32_t factor = 0; factor < factors.size(); ++factor) {
    const std::span<const int32_t> sites = factors.sites[factor];
    const bool fresh = factor == 0 || factors.spaces[factor] != factors.spaces[factor - 1] ||
                       factors.firsts[factor] > factors.firsts[factor - 1];
    const bool alone = sites.size() == 1 && steps[step_of[sites[0]]].size() == 1;
    uncovered[factors.spaces[factor]] -= fresh && alone ? states[sites[0]] : kMaxElements + 1;
  }
  for (const int64_t left : uncovered) read_once.push_back(left == 0);
  StagePlanner(*this).run();
  memory.require_doubles(static_cast<double>(chances), "the tables");
}

}  // namespace bsm
