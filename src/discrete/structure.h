// A graph's densities as factors over its sites, and the order in which to sum them. No density is evaluated.
#pragma once

#include "discrete/scopes.h"
#include "discrete/table_plan.h"

namespace bsm {

// Adds to the graph's pool, and lasts as long as the graph.
class DiscreteStructure {
 public:
  explicit DiscreteStructure(const Graph& graph, const Names& left_out = {});

  const Sites& sites() const { return sites_; }
  const std::vector<bool>& dependent() const { return dependent_; }
  const StateCount& largest_table() const { return largest_; }
  // The entries of all the joint tables together.
  double work() const;
  void require_within(int64_t budget) const;

  // Fills in the evidence node's terms and checks, and returns the call that sums. Uses the structure up.
  Expr build(Node& evidence);

 private:
  bool add_chosen(Expr term);
  void add_tabulated(Expr term, const Indices& scopes, const Indices& position, Node& evidence);
  Expr tabulated_check(Expr holds, const Indices& position);

  const Graph& graph_;
  Sites sites_;
  std::vector<bool> dependent_;
  Scopes scopes_;
  Exprs plain_terms_;
  Exprs terms_;
  std::vector<std::shared_ptr<const Indices>> term_scopes_;
  std::vector<Check> checks_;
  Exprs operands_;
  TableFactors factors_;
  TableOrdering order_;
  StateCount largest_;
};

}  // namespace bsm
