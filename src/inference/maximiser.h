// Climbs an evaluator's density with libLBFGS, in coordinates in which its curvature is about one.
#pragma once

#include <exception>

#include "inference/start.h"

namespace bsm {

class Maximiser {
 public:
  Maximiser(Evaluator& evaluator, std::vector<double> start, int64_t max_evaluations, const Progress& progress);

  // Moves these places by one amount while that helps: scales that start together find the data's units first.
  void shift_together(const Indices& places);
  // Returns whether it converged. `logs` are the places whose density levels off towards minus infinity.
  bool climb(const Indices& logs);

  const std::vector<double>& point() const { return best_; }
  double value() const { return value_; }
  int64_t evaluations() const { return evaluations_; }

 private:
  double evaluate(const std::vector<double>& point, std::vector<double>& gradient);
  double try_point(const std::vector<double>& point);
  bool fit_metric();
  void whiten_gradient(const std::vector<double>& gradient, double* out) const;
  double gain_left() const;
  double negligible_gain() const;
  void run_lbfgs(int iterations);
  bool leave_plateau(const Indices& logs);
  static double objective(void* self, const double* whitened, double* slopes, int size, double step) noexcept;

  Evaluator& evaluator_;
  int64_t size_;
  int64_t max_evaluations_;
  const Progress& progress_;
  int64_t evaluations_ = 0;
  std::vector<double> best_;
  std::vector<double> best_gradient_;
  double value_ = -kInfinity;
  // A point is  origin + axes' * whitened.  Without axes, for a large problem, whitened is the move itself.
  std::vector<double> origin_;
  std::vector<double> axes_;
  std::vector<double> deviations_;
  std::vector<double> trial_;
  std::vector<double> gradient_;
  double enough_slope_ = 0;
  std::exception_ptr failure_;
};

}  // namespace bsm
