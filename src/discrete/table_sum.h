// The sum over all sites of a product of tables, and what its backward pass tells of the sites.
#pragma once

#include <memory>

#include "discrete/table_kernels.h"
#include "graph/graph.h"

namespace bsm {

// The operands are the spaces of the plan's factors, and the result is one number, a log.
Expr sum_tables(std::shared_ptr<const TablePlan> plan, const Exprs& operands);

class TableSum final : public Kernel, public Conditional {
 public:
  explicit TableSum(std::shared_ptr<const TablePlan> plan);

  void forward(Ports in, double* out) override;
  void backward(Ports in, const double* out, const double* seed) override;

  const TablePlan& plan() const { return *plan_; }

  // These follow a forward pass with a finite result, whose ports still hold, and write by site.
  void draw(Random& random, double* out) override;
  // Site s has its states' posterior from out[firsts[s]] on, which must be zero.
  void posteriors(const Shape& firsts, double* out);
  // Returns the log of the product there.
  double most_probable(double* out) const;

 private:
  TableSpaces spaces() {
    return {in_, {messages_.data(), message_adjoints_.data()}, chances_.data(), plan_->read_once};
  }
  double sum_stages(const PivotPosteriors& posteriors);
  void pull_back(const PivotPosteriors& posteriors);
  double model_entry(int32_t step, const Indices& states, size_t fewest_sites) const;

  std::shared_ptr<const TablePlan> plan_;
  Ports in_;
  Buffer messages_;
  Buffer message_adjoints_;
  Buffer chances_;
  Buffer registers_;
  std::vector<RunMemory> runs_;
};

}  // namespace bsm
