// Tunes a chain's step size by dual averaging, and its metric in windows that double.
#pragma once

#include "inference/nuts.h"

namespace bsm {

class Warmup {
 public:
  Warmup(Nuts& chain, int64_t iterations, double target_acceptance, bool dense);

  // One of the iterations.
  void advance();
  // Once they are done, the one to sample with.
  double step_size() const;

 private:
  void restart_step_size(double step);
  void record_position();
  void fit_metric();

  Nuts& chain_;
  int64_t size_;
  double target_;
  bool dense_;
  int64_t done_ = 0;
  int64_t first_recorded_ = 0;
  int64_t last_recorded_ = 0;
  int64_t window_ = 0;
  int64_t window_end_ = 0;

  double log_step_ = 0;
  double mean_log_step_ = 0;
  double centre_ = 0;
  double mean_shortfall_ = 0;
  double updates_ = 0;

  double recorded_ = 0;
  std::vector<double> mean_;
  std::vector<double> squares_;  // about the mean: by place, or a lower triangle
  std::vector<double> change_;
};

}  // namespace bsm
