// The one factorisation behind a block's marginal, its gradient, its mean, its covariance and its draws.
#pragma once

#include <memory>
#include <optional>

#include "expr/operation.h"
#include "graph/graph.h"
#include "linalg/inverse.h"
#include "linear/plan.h"

namespace bsm {

// Forward gives, for each part,  -sum log pivots - |residual|^2 / 2  over the columns that are not kept.
class Factorisation final : public Kernel, public Conditional {
 public:
  Factorisation(std::shared_ptr<const GaussianPlan> plan, bool with_moments);

  void forward(Ports in, double* out) override;
  void backward(Ports in, const double* out, const double* seed) override;
  std::optional<Error> failure() const override;

  // These follow a forward pass that did not fail, and write by column.
  void draw(Random& random, double* out) override;
  void mean(double* out);
  void variances(double* out);
  void covariance(double* out);

  const GaussianPlan& plan() const { return *plan_; }
  const Triangle& root() const { return root_; }
  // Half the squares that the sparse steps left behind, negated.
  double sparse_residual() const { return sparse_residual_; }
  // The norm of each column of the design.
  const std::vector<double>& column_norms();

  // A row of R outside the root: entry j belongs to columns[j], the first being its pivot; the last entry is the
  // target.
  struct SparseRow {
    std::span<const int32_t> columns;
    const double* first;
    int64_t stride;

    double operator[](size_t j) const { return first[static_cast<int64_t>(j) * stride]; }
  };
  // From the last to the first.
  template <class Visit>
  void each_sparse_row(Visit visit) const;

 private:
  Panel panel(size_t index, Ports in) const;
  void factorise_root(Ports in);
  double column_norm_bound() const;
  int32_t first_unconstrained_column();
  void substitute(Random* random, double* out);
  void prepare_root_moments();
  FrontWork front_work();
  void share_root_moments(bool extended);
  double pull_back_steps(bool extended, const double* seeds);
  void pull_back_root_rows(double seed);

  std::shared_ptr<const GaussianPlan> plan_;
  int64_t width_;  // of the root
  Buffer cells_;   // with moments, a second half holds what extended precision adds to the first
  Buffer adjoints_;
  std::vector<const double*> sources_;
  std::vector<double*> homes_;
  Triangle root_;
  Inverse inverse_;
  Buffer root_mode_;
  Buffer row_scratch_;
  std::vector<double> norms_;
  double sparse_residual_ = 0;
  int32_t unconstrained_ = -1;
  bool out_of_range_ = false;
};

template <class Visit>
void Factorisation::each_sparse_row(Visit visit) const {
  for (int32_t step = plan_->step_columns.size() - 1; step >= 0; --step) {
    const FrontBatch& batch = plan_->batches[plan_->steps[step].batch];
    const Front& front = plan_->fronts[batch.front];
    for (int32_t pivot = front.pivots - 1; pivot >= 0; --pivot) {
      visit(SparseRow{
          plan_->step_columns[step].subspan(pivot),
          cells_.data() + batch.first_factor + front.place(pivot, pivot) * batch.stride + plan_->steps[step].lane,
          batch.stride});
    }
  }
}

}  // namespace bsm
