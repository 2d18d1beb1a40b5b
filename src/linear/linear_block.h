// A block's linear model at one point of the other latents:  data = offset + design * x + noise.
#pragma once

#include <memory>

#include "expr/call_runner.h"
#include "linear/analysis.h"
#include "linear/factorisation.h"
#include "sqrtinfo/term.h"

namespace bsm {

// The rows are the elements of the nodes outside the block whose densities mention it, end to end. A masked row is zero
// everywhere. The block is factorised when that is first needed.
class LinearBlock {
 public:
  // `at` holds the latents outside the block.
  LinearBlock(Graph graph, const Names& names, const Values& at);

  const BlockAnalysis& analysis() const { return *analysis_; }
  const std::vector<double>& point() const { return point_; }
  const std::vector<Variable>& latents() const { return latents_; }
  const std::vector<Variable>& row_nodes() const { return row_nodes_; }
  int64_t width() const { return total_size(latents_); }
  int64_t rows() const { return total_size(row_nodes_); }

  Array offset();
  Array data();
  // A StructureError if the noise is correlated.
  Array precision();
  Array design();

  enum class Operator { kDesign, kAdjoint, kPrecision };
  void apply(Operator which, const double* in, double* out);

  // The conditional distribution of the block. An unconstrained direction is a StructureError.
  Factorisation& posterior();
  // The densities that mention the block, as a term over it.
  Term term(bool with_priors);

 private:
  struct Rows {
    const BlockAnalysis::Rows* source;
    Indices places;  // of its rows among all
    Affine location;
    Affine subject;
  };

  const std::vector<Rows>& row_forms();
  Expr over_rows(const std::function<Expr(const Rows&)>& part);
  Array at_point(Expr value) const;
  Program compile(Operator which);

  std::unique_ptr<Graph> graph_;
  std::unique_ptr<BlockAnalysis> analysis_;
  std::vector<double> point_;  // over all latents, with the block at zero
  std::vector<Variable> latents_;
  std::vector<Variable> row_nodes_;
  std::vector<Rows> row_forms_;
  std::map<Operator, Program> operators_;
  std::unique_ptr<CallRunner> solver_;
};

// A point over all of the graph's latents, from values for those outside the block.
std::vector<double> point_outside(const Graph& graph, const Names& block, const Values& at);

}  // namespace bsm
