// Orders of elimination. A step takes out its pivots and leaves a factor over its separator.
#pragma once

#include <span>
#include <vector>

#include "elimination/factor_graph.h"

namespace bsm {

struct Ordering {
  Lists steps;     // each step's pivots, and then its separator
  Indices pivots;  // how many of a step's variables are pivots
  Indices rest;    // the variables that no step takes
};

// For arithmetic that is cheap in the separator's size and gains from batches: rounds of steps of low degree, in which
// a chain is cut into stretches that are walked side by side. What is too dense for that is left as the rest, in an
// order that keeps the factors' leading zeros long. So is every variable for which `may_go` is false. With
// `leave_dense` false, all others are taken.
Ordering order_in_rounds(FactorGraph graph, const std::vector<bool>& may_go, bool leave_dense);

struct TableOrdering {
  Ordering ordering;       // one pivot a step; incomplete if a table is past counting
  double log_largest = 0;  // of the joint table of a pivot and its separator
  int32_t largest_step = -1;
};

// For tables, whose size is the product of their variables' states: greedily, the smallest next.
TableOrdering order_for_tables(FactorGraph graph, std::span<const int32_t> states);

}  // namespace bsm
