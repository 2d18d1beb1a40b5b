#include "inference/warmup.h"

#include <algorithm>
#include <cmath>

#include "linalg/dense.h"

namespace bsm {
namespace {

// Hoffman and Gelman (2014).
constexpr double kShrinkage = 0.05;
constexpr double kDelay = 10;
constexpr double kForgetting = 0.75;

}  // namespace

Warmup::Warmup(Nuts& chain, int64_t iterations, double target_acceptance, bool dense)
    : chain_(chain),
      size_(std::ssize(chain.position())),
      target_(target_acceptance),
      dense_(dense),
      mean_(size_),
      squares_(dense ? size_ * size_ : size_),
      change_(size_) {
  // The first iterations find the bulk, and the last ones tune the step to the final metric.
  if (iterations >= 20) {
    first_recorded_ = std::min<int64_t>(75, iterations * 15 / 100);
    last_recorded_ = iterations - iterations / 10;
    window_ = 25;
    window_end_ = first_recorded_ + 3 * window_ > last_recorded_ ? last_recorded_ : first_recorded_ + window_;
  }
  restart_step_size(1);
}

void Warmup::restart_step_size(double step) {
  mean_log_step_ = log_step_ = std::log(chain_.find_step_size(step));
  centre_ = log_step_ + std::log(10);
  mean_shortfall_ = updates_ = 0;
}

double Warmup::step_size() const { return std::exp(mean_log_step_); }

void Warmup::advance() {
  const double acceptance = chain_.move(std::exp(log_step_)).acceptance;
  ++updates_;
  mean_shortfall_ += (target_ - acceptance - mean_shortfall_) / (updates_ + kDelay);
  log_step_ = centre_ - std::sqrt(updates_) / kShrinkage * mean_shortfall_;
  mean_log_step_ += (log_step_ - mean_log_step_) * std::pow(updates_, -kForgetting);
  if (++done_ > first_recorded_ && done_ <= last_recorded_) record_position();
  if (done_ != window_end_) return;
  fit_metric();
  restart_step_size(1);
  window_ *= 2;
  window_end_ = done_ + 3 * window_ > last_recorded_ ? last_recorded_ : done_ + window_;
}

void Warmup::record_position() {
  const std::vector<double>& position = chain_.position();
  ++recorded_;
  for (int64_t i = 0; i < size_; ++i) mean_[i] += (change_[i] = position[i] - mean_[i]) / recorded_;
  for (int64_t i = 0; i < size_; ++i) {
    for (int64_t j = dense_ ? 0 : i; j <= i; ++j)
      squares_[dense_ ? i * size_ + j : i] += change_[i] * (position[j] - mean_[j]);
  }
}

// Nothing here has units: correlations shrink towards zero, and a window in which the chain stood still is passed over.
void Warmup::fit_metric() {
  Metric metric{squares_, dense_};
  const double trust = recorded_ / (recorded_ + static_cast<double>(size_) + 5);
  for (int64_t at = 0; at < std::ssize(squares_); ++at) {
    metric.factor[at] *= (dense_ && at % (size_ + 1) != 0 ? trust : 1) / (recorded_ - 1);
    if (!dense_) metric.factor[at] = std::sqrt(metric.factor[at]);
  }
  const bool valid = dense_ ? cholesky(metric.factor.data(), size_)
                            : std::ranges::all_of(metric.factor, [](double scale) { return std::isnormal(scale); });
  if (valid) chain_.set_metric(std::move(metric));
  recorded_ = 0;
  std::ranges::fill(mean_, 0);
  std::ranges::fill(squares_, 0);
}

}  // namespace bsm
