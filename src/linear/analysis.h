// What a graph's densities say about a block of its latents, as symbolic Gaussian rows.
#pragma once

#include <set>

#include "graph/graph.h"
#include "linear/affine.h"
#include "linear/integral.h"

namespace bsm {

// Adds to the pool of a graph that nothing has been taken out of, and lasts as long as that graph.
struct BlockAnalysis {
  struct Demands {
    bool free_noise = true;
    bool trust_user_functions = false;  // as if each had been declared linear
  };

  // A density that is not Gaussian, not affine, or whose noise depends on the block, is a StructureError.
  BlockAnalysis(const Graph& whole, const Names& names, Demands demands);
  BlockAnalysis(const Graph& whole, const Names& names) : BlockAnalysis(whole, names, Demands{}) {}

  struct Rows {
    const Node* node;
    const GaussianForm* form;
    RowGroup group;
    Expr normaliser;
    bool claimed;
  };

  bool is_member(const Node& node) const { return member_inputs_.contains(node.value) && node.is_latent(); }
  Exprs member_inputs() const;
  bool claimed() const;
  IntegralOptions options() const;
  // The rows of the nodes that `wanted` accepts, compressed where that is possible.
  std::vector<RowGroup> groups(const std::function<bool(const Node&)>& wanted) const;

  const Graph& graph;
  std::vector<const Node*> members;
  std::vector<bool> dependent;         // by expression
  std::vector<const Node*> densities;  // that mention the block, the members' own included
  std::vector<Rows> rows;
  std::vector<Check> checks;  // theirs, free of the block
  bool trusts_user_functions;

 private:
  void take_rows(const Ids& roots);
  void prove_locations();

  std::set<Id> member_inputs_;
};

// The observed nodes whose densities mention these latents, directly or through deterministic nodes.
Names observed_descendants(const Graph& graph, const Names& names);

}  // namespace bsm
