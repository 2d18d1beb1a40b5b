// From a draw of the latents that remain to a draw of the whole model.
#pragma once

#include <optional>

#include "expr/call_runner.h"
#include "graph/draws.h"

namespace bsm {

// The graph as its author wrote it: before any reduction, and before log space.
GraphPtr original_graph(const GraphPtr& graph);

// The latents that remain, whatever `names` says; then, in declaration order with them, the nodes that it lists. With
// no list: every latent, every deterministic node that moves, and every observed node with a mask.
std::vector<Variable> recovered_variables(const GraphPtr& graph, const std::optional<Names>& names);

class Recovery {
 public:
  Recovery(const GraphPtr& graph, std::span<const Variable> variables, MemoryLimit memory);

  // From a point in unconstrained space; writes the variables end to end.
  void draw(const std::vector<double>& free, Random& random, double* out);

 private:
  struct Eliminated {
    CallRunner runner;
    Indices places;
    std::vector<double> draw;
  };
  // An observed node, whose masked elements are drawn.
  struct Prediction {
    NodeDrawer drawer;
    const Family* family;
    Array mask;
    std::vector<bool> wanted;  // by event
    size_t first_argument;     // among the program's outputs
    int64_t first;             // among the variables' elements
  };

  void predict(Prediction& prediction, Random& random, double* out);

  Program constrain_;
  Indices remaining_places_;
  std::vector<Eliminated> eliminated_;  // the summed latents, and then the collapsed ones, which depend on them
  Program nodes_;
  size_t variables_;
  std::vector<Prediction> predictions_;
  std::vector<double> point_;
  std::vector<double> natural_;
  std::optional<std::vector<double>> last_free_;
};

}  // namespace bsm
