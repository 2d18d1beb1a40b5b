// A graph's log density and its gradient, compiled once.
#pragma once

#include "expr/program.h"
#include "graph/graph.h"
#include "graph/spaces.h"

namespace bsm {

struct EvaluatorOptions {
  Space space = Space::kNatural;
  bool jacobian = true;  // in unconstrained space
  bool priors = true;    // without them, the latents keep their supports
  bool gradient = true;
};

class Evaluator {
 public:
  // Takes a working copy.
  Evaluator(Graph graph, const EvaluatorOptions& options);

  int64_t size() const { return program_.input_size(); }
  const std::vector<Variable>& latents() const { return latents_; }

  // `gradient` may be null; it is zero where the density is. Allocates only to refuse.
  double log_density(const double* theta, double* gradient);
  // NaN where log_density would give a domain error.
  double log_density_or_nan(const double* theta, double* gradient);

 private:
  // A scalar that the program gives beside the total, so that a refusal can name its cause.
  struct Part {
    Id id;
    const Node* node;
    const Check* check;  // the part counts its failures; null for a node's log density
  };

  double run(const double* theta, double* gradient);
  const Part* first_bad_part() const;
  [[noreturn]] void explain(const double* theta, const double* gradient) const;

  std::unique_ptr<Graph> graph_;
  std::vector<Variable> latents_;
  std::vector<Part> parts_;
  Program program_;
};

double log_joint(const Graph& graph, const Values& at, MemoryLimit memory);
// Takes a working copy.
double node_log_density(Graph graph, std::string_view name, const Values& at);
// The value of any node that has one.
Array node_value(const Graph& graph, std::string_view name, const Values& at, MemoryLimit memory);

}  // namespace bsm
