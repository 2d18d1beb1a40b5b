#include "elimination/ordering.h"

#include <algorithm>
#include <cmath>
#include <queue>

namespace bsm {
namespace {

// A step this narrow is always worth taking.
constexpr int64_t kNarrow = 4;
// Otherwise its separator must be this much smaller than what remains, since the dense kernel is that much faster.
constexpr int64_t kDenseAdvantage = 10;

// A dense rest this wide is worth a second try.
constexpr size_t kWideRest = 100;

int64_t narrow_limit(int64_t remaining) { return std::max(kNarrow, remaining / kDenseAdvantage); }

// Next comes the variable that starts the fewest factors not yet started.
Indices staircase_order(const FactorGraph& graph, Indices variables) {
  Lists scopes;
  graph.each_factor([&](std::span<const int32_t> scope) { scopes.add(scope); });
  Indices owners(scopes.items().size());
  for (int32_t factor = 0; factor < scopes.size(); ++factor)
    std::fill_n(&owners[scopes.start(factor)], scopes[factor].size(), factor);
  const Lists places = Lists::positions_by_key(scopes.items(), graph.variables());
  Indices waiting(graph.variables());
  for (const int32_t variable : variables) waiting[variable] = static_cast<int32_t>(places[variable].size());
  std::vector<bool> started(scopes.size());
  for (auto next = variables.begin(); next != variables.end(); ++next) {
    const auto best =
        std::ranges::min_element(next, variables.end(), {}, [&](int32_t variable) { return waiting[variable]; });
    std::rotate(next, best, best + 1);
    for (const int32_t place : places[*next]) {
      if (started[owners[place]]) continue;
      started[owners[place]] = true;
      for (const int32_t variable : scopes[owners[place]]) --waiting[variable];
    }
  }
  return variables;
}

// The highest degree that this round takes, or -1.
int64_t round_threshold(Indices degrees, int64_t remaining, bool leave_dense) {
  const int64_t lowest = std::ranges::min(degrees);
  const int64_t limit = leave_dense ? narrow_limit(remaining) : remaining;
  if (lowest > limit) {
    // Many steps of one shape fill the lanes, and so pay even when they are wide.
    return 2 * lowest < remaining && 4 * std::ranges::count(degrees, lowest) >= remaining ? lowest : -1;
  }
  // Taking a share of the variables, not only the lowest, keeps the number of rounds logarithmic.
  std::erase_if(degrees, [&](int32_t degree) { return degree > limit; });
  const auto quartile = degrees.begin() + std::ssize(degrees) / 4;
  std::ranges::nth_element(degrees, quartile);
  return *quartile;
}

// A round cuts its variables into this many stretches. A step may follow another of its own stretch, but not one of
// another, so a long chain gives batches of this many lanes, each read by the next while it is in the cache.
constexpr int64_t kStretches = 248;

class Rounds {
 public:
  Rounds(FactorGraph graph, const std::vector<bool>& may_go)
      : graph_(std::move(graph)), may_go_(may_go), degree_(graph_.variables()), holder_(graph_.variables(), kAnother) {
    for (int32_t variable = 0; variable < graph_.variables(); ++variable)
      (may_go[variable] ? alive_ : ordering_.rest).push_back(variable);
  }

  // With crossed effects, one item of low degree would shut out all its raters. Counting only the neighbours that are
  // still free takes the whole of the larger side instead.
  void take_independent_set() {
    const size_t limit = narrow_limit(remaining());
    Lists neighbours;
    for (int32_t variable = 0; variable < graph_.variables(); ++variable) {
      const Indices& own = graph_.neighbours(variable, limit + 1);
      holder_[variable] = may_go_[variable] && own.size() <= limit ? kNobody : kAnother;
      neighbours.add(std::span(own).first(holder_[variable] == kNobody ? own.size() : 0));
    }
    std::priority_queue<std::pair<int32_t, int32_t>, std::vector<std::pair<int32_t, int32_t>>, std::greater<>> queue;
    for (const int32_t variable : alive_) {
      degree_[variable] = static_cast<int32_t>(std::ranges::count(picked(holder_, neighbours[variable]), kNobody));
      queue.emplace(degree_[variable], variable);
    }
    while (!queue.empty()) {
      const int32_t variable = queue.top().second;
      queue.pop();
      if (holder_[variable] != kNobody) continue;
      holder_[variable] = kGone;
      for (const int32_t blocked : neighbours[variable]) {
        if (std::exchange(holder_[blocked], kAnother) != kNobody) continue;
        for (const int32_t other : neighbours[blocked]) {
          if (holder_[other] == kNobody) queue.emplace(--degree_[other], other);
        }
      }
    }
    for (const int32_t variable : alive_) {
      if (holder_[variable] == kGone) add_step({variable}, graph_.eliminate(variable));
    }
    std::erase_if(alive_, [&](int32_t variable) { return holder_[variable] == kGone; });
  }

  Ordering run(bool leave_dense) {
    while (!alive_.empty()) {
      // A degree past the limit is only counted in full once no other is left.
      count_degrees(leave_dense ? narrow_limit(remaining()) + 1 : SIZE_MAX);
      if (std::ranges::min(picked(degree_, alive_)) > narrow_limit(remaining())) count_degrees(SIZE_MAX);
      const int64_t threshold = round_threshold(picked(degree_, alive_), remaining(), leave_dense);
      if (threshold < 0) break;
      take_round(threshold);
      std::erase_if(alive_, [&](int32_t variable) { return holder_[variable] == kGone; });
    }
    alive_ = staircase_order(graph_, std::move(alive_));
    ordering_.rest.insert(ordering_.rest.begin(), alive_.begin(), alive_.end());
    return std::move(ordering_);
  }

 private:
  // A variable's holder is the stretch that has it in a separator, or one of these.
  static constexpr int32_t kNobody = -1;
  static constexpr int32_t kAnother = -2;
  static constexpr int32_t kGone = -3;

  int64_t remaining() const { return std::ssize(alive_) + std::ssize(ordering_.rest); }

  void count_degrees(size_t limit) {
    for (const int32_t variable : alive_) {
      const bool stale = std::exchange(holder_[variable], kNobody) != kNobody ||
                         (limit > counted_to_ && static_cast<size_t>(degree_[variable]) >= counted_to_);
      if (stale) degree_[variable] = static_cast<int32_t>(graph_.neighbours(variable, limit).size());
    }
    counted_to_ = limit;
  }

  void add_step(const Indices& pivots, const Indices& separator) {
    for (const int32_t pivot : pivots) {
      holder_[pivot] = kGone;
      ordering_.steps.push(pivot);
    }
    ordering_.steps.add(separator);
    ordering_.pivots.push_back(static_cast<int32_t>(pivots.size()));
  }

  void take_round(int64_t threshold) {
    const int64_t length = (std::ssize(alive_) + kStretches - 1) / kStretches;
    // With a chain's loose end held back, its first stretch has the shape of the others.
    for (int64_t i = 0; i < length / 2 && degree_[alive_[i]] < threshold; ++i) holder_[alive_[i]] = kAnother;
    int32_t stretch = 0;
    const std::function<bool(int32_t)> may_take = [&](int32_t variable) {
      return may_go_[variable] && (holder_[variable] == kNobody || holder_[variable] == stretch);
    };
    Indices pivots;
    for (int64_t i = 0; i < std::ssize(alive_); ++i) {
      const int32_t variable = alive_[i];
      stretch = static_cast<int32_t>(i / length);
      if (degree_[variable] > threshold || !may_take(variable)) continue;
      if (holder_[variable] == stretch && std::ssize(graph_.neighbours(variable, threshold + 1)) > threshold) continue;
      const Indices& separator = graph_.eliminate_with(variable, may_take, pivots);
      pivots.push_back(variable);
      std::ranges::sort(pivots);
      for (const int32_t other : separator) holder_[other] = may_take(other) ? stretch : kAnother;
      add_step(pivots, separator);
    }
  }

  FactorGraph graph_;
  const std::vector<bool>& may_go_;
  Indices alive_;
  Indices degree_;  // when the round began
  size_t counted_to_ = SIZE_MAX;
  Indices holder_;
  Ordering ordering_;
};

// No table over this many variables can be counted, let alone built.
constexpr size_t kMostTableVariables = 64;
// Up to this many variables, a second order is tried.
constexpr int32_t kSmallNetwork = 5000;

class GreedyTables {
 public:
  GreedyTables(FactorGraph graph, std::span<const int32_t> states, bool by_fill)
      : graph_(std::move(graph)), states_(states), by_fill_(by_fill), scores_(states.size()) {}

  TableOrdering run() {
    for (int32_t variable = 0; variable < graph_.variables(); ++variable) rescore(variable);
    TableOrdering result;
    Indices separator;
    while (!queue_.empty()) {
      const auto [score, variable] = queue_.top();
      queue_.pop();
      if (score != scores_[variable]) continue;
      scores_[variable] = -1;
      separator = graph_.eliminate(variable);
      result.ordering.steps.push(variable);
      const int32_t step = result.ordering.steps.add(separator);
      if (const double size = log_size(variable, separator); size > result.log_largest || step == 0) {
        result.log_largest = size;
        result.largest_step = step;
      }
      if (separator.size() >= kMostTableVariables) break;
      for (const int32_t other : separator) rescore(other);
    }
    return result;
  }

 private:
  double log_size(int32_t variable, const Indices& separator) const {
    double total = std::log(states_[variable]);
    for (const int32_t other : separator) total += std::log(states_[other]);
    return total;
  }

  // The pairs of neighbours that elimination would join.
  double fill(const Indices& separator) {
    double pairs = 0;
    for (const int32_t first : separator) {
      const Indices& joined = graph_.neighbours(first, 4 * kMostTableVariables);
      for (const int32_t second : separator)
        pairs += static_cast<double>(first < second && std::ranges::count(joined, second) == 0);
    }
    return pairs;
  }

  void rescore(int32_t variable) {
    const Indices& separator = graph_.neighbours(variable, kMostTableVariables);
    double score = log_size(variable, separator);
    if (by_fill_) score = score / 1000 + (separator.size() < kMostTableVariables ? fill(Indices(separator)) : 1e4);
    // In single precision, sizes that differ by roundoff tie, and the earlier variable goes first.
    scores_[variable] = static_cast<float>(score);
    queue_.emplace(scores_[variable], variable);
  }

  using Entry = std::pair<float, int32_t>;
  FactorGraph graph_;
  std::span<const int32_t> states_;
  bool by_fill_;
  std::vector<float> scores_;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue_;
};

}  // namespace

Ordering order_in_rounds(FactorGraph graph, const std::vector<bool>& may_go, bool leave_dense) {
  Ordering plain = Rounds(graph, may_go).run(leave_dense);
  if (plain.rest.size() < kWideRest || plain.steps.size() == 0) return plain;
  Rounds rounds(std::move(graph), may_go);
  rounds.take_independent_set();
  Ordering other = rounds.run(leave_dense);
  return other.rest.size() < plain.rest.size() ? other : plain;
}

TableOrdering order_for_tables(FactorGraph graph, std::span<const int32_t> states) {
  if (graph.variables() > kSmallNetwork) return GreedyTables(std::move(graph), states, false).run();
  TableOrdering by_size = GreedyTables(graph, states, false).run();
  // Pairs are the least that any order builds.
  if (by_size.largest_step < 0 || by_size.ordering.steps[by_size.largest_step].size() <= 2) return by_size;
  TableOrdering by_fill = GreedyTables(std::move(graph), states, true).run();
  return by_fill.log_largest < by_size.log_largest - 1e-9 ? by_fill : by_size;
}

}  // namespace bsm
