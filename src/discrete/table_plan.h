// Variable elimination on tables of logs. Like steps run side by side in batches; a long run of steps that each hand
// one site's table to the next runs in sequence, on scaled probabilities.
#pragma once

#include <variant>
#include <vector>

#include "elimination/batches.h"
#include "elimination/ordering.h"

namespace bsm {

// The entry for some states of a factor's sites is at  first + sum(state * stride)  in its space: one of the operands,
// or the messages that steps leave.
struct TableFactors {
  static constexpr int32_t kMessages = -1;

  int32_t size() const { return sites.size(); }
  void add(int32_t space, int64_t first, std::span<const int32_t> own_sites, std::span<const int32_t> own_strides);
  int32_t stride_of(int32_t factor, int32_t site) const;  // 0 if the factor lacks the site

  Indices spaces;
  Indices firsts;
  Lists sites;
  Indices strides;  // beside the items of `sites`
};

// An item is one state of one step's separator; item = state * steps + step. Its message is at first_message + item.
struct TableBatch {
  int32_t states;  // of the pivot
  int64_t items;
  int64_t block;
  int64_t first_message;
  int64_t first_chance;  // unless is_last; block by block, each state's weight and then the inverse of their sum
  bool is_last;          // the separator is empty, so the messages add up to the result
  Indices spaces;
  Indices pivot_strides;
  AccessTable firsts;
  Indices steps;
};

struct TableRun {
  struct Input {
    int32_t space;
    int32_t first;
    int32_t advance;  // of `first`, from step to step
    int32_t pivot_stride;
    int32_t next_stride;

    bool operator==(const Input&) const = default;
  };
  // Steps whose inputs advance evenly. Each step also takes the message of the one before.
  struct Segment {
    int32_t length;
    std::vector<Input> singles;
    std::vector<Input> pairs;
  };

  int32_t states;
  int32_t first_step;
  int32_t length;
  int64_t first_message;  // of the last step
  std::vector<Segment> segments;
};

struct TablePlan {
  // The factors have no empty scope, and the ordering is complete.
  TablePlan(Indices site_states, Lists ordered_steps, TableFactors tables, Shape sizes, MemoryLimit memory);

  Indices states;  // by site
  Lists steps;     // the pivot, and then the separator
  TableFactors factors;
  Shape operand_sizes;
  std::vector<bool> read_once;  // by operand: each entry belongs to one state of one site that stands alone
  Lists step_factors;           // of the model
  Lists step_children;          // the steps whose messages each takes
  // A step's message has the entry for its separator's states, counted in row-major order, at  first + entry * stride.
  // Inside a run, first is -1.
  std::vector<std::pair<int32_t, int32_t>> messages;
  int64_t message_cells = 0;
  int64_t chances = 0;
  std::vector<std::variant<TableBatch, TableRun>> stages;
};

}  // namespace bsm
