#include "inference/maximiser.h"

#include <lbfgs.h>

#include <algorithm>
#include <cmath>
#include <new>
#include <numeric>

#include "inference/hessian.h"
#include "linalg/dense.h"

namespace bsm {
namespace {

constexpr int64_t kLargestMetric = 200;
// The climb has converged once a Newton step promises less than this, or than the density's own rounding.
constexpr double kNegligibleGain = 1e-11;
constexpr double kRoundings = 100;
constexpr double kSmallGain = 0.1;

}  // namespace

Maximiser::Maximiser(Evaluator& evaluator, std::vector<double> start, int64_t max_evaluations, const Progress& progress)
    : evaluator_(evaluator),
      size_(evaluator.size()),
      max_evaluations_(max_evaluations),
      progress_(progress),
      deviations_(size_, 1),
      trial_(std::move(start)),
      gradient_(size_) {
  try_point(trial_);
}

double Maximiser::evaluate(const std::vector<double>& point, std::vector<double>& gradient) {
  if (progress_ &&
      !progress_(std::min(1.0, static_cast<double>(evaluations_) / static_cast<double>(max_evaluations_)))) {
    refuse(Status::kCancelled, "cancelled", "", "the progress callback cancelled the fit");
  }
  ++evaluations_;
  const double value = evaluator_.log_density_or_nan(point.data(), gradient.data());
  return std::isnan(value) ? -kInfinity : value;
}

double Maximiser::try_point(const std::vector<double>& point) {
  const double value = evaluate(point, gradient_);
  if (value > value_) {
    value_ = value;
    best_ = point;
    best_gradient_ = gradient_;
  }
  return value;
}

void Maximiser::shift_together(const Indices& places) {
  const auto slope = [&] {
    return std::accumulate(places.begin(), places.end(), 0.0,
                           [&](double sum, int32_t place) { return sum + best_gradient_[place]; });
  };
  const double direction = std::copysign(1.0, slope());
  for (double before = -kInfinity; value_ > before && slope() * direction > 0 && evaluations_ < 100;) {
    before = value_;
    trial_ = best_;
    for (const int32_t place : places) trial_[place] += direction;
    try_point(trial_);
  }
}

// From forward differences, with each curvature taken by its size. Returns whether the density curves down every way.
bool Maximiser::fit_metric() {
  if (size_ > kLargestMetric) return true;
  std::vector<double> curvature(size_ * size_);
  for (int64_t j = 0; j < size_; ++j) {
    const double size = std::max(std::abs(best_[j]), 1.0);
    for (double step = std::clamp(1e-3 * deviations_[j], 1e-11 * size, 1e-4 * size), sign = 1; sign > -2; sign -= 2) {
      trial_ = best_;
      trial_[j] += sign * step;
      if (!std::isfinite(evaluate(trial_, gradient_))) continue;
      for (int64_t i = 0; i < size_; ++i)
        curvature[j * size_ + i] = (best_gradient_[i] - gradient_[i]) / (trial_[j] - best_[j]);
      break;
    }
    // Where the density is all but straight, the slope sets the scale.
    const double own = std::max(std::abs(curvature[j * (size_ + 1)]), 1e-6 * best_gradient_[j] * best_gradient_[j]);
    if (std::isnormal(own)) deviations_[j] = 1 / std::sqrt(own);
  }
  symmetrise(curvature, size_);
  for (int64_t i = 0; i < size_ * size_; ++i) curvature[i] *= deviations_[i / size_] * deviations_[i % size_];
  const std::vector<double> eigenvalues = symmetric_eigen(curvature.data(), size_);
  axes_.clear();
  if (eigenvalues.empty()) return false;
  axes_ = std::move(curvature);
  for (int64_t i = 0; i < size_ * size_; ++i)
    axes_[i] *= deviations_[i % size_] / std::sqrt(std::max(std::abs(eigenvalues[i / size_]), 1e-6));
  return eigenvalues[0] > -1e-2;
}

void Maximiser::whiten_gradient(const std::vector<double>& gradient, double* out) const {
  if (axes_.empty()) std::ranges::copy(gradient, out);
  if (!axes_.empty()) multiply({axes_.data()}, {gradient.data()}, size_, size_, 1, 0, out);
}

double Maximiser::gain_left() const {
  std::vector<double> slopes(size_);
  whiten_gradient(best_gradient_, slopes.data());
  return std::inner_product(slopes.begin(), slopes.end(), slopes.begin(), 0.0) / 2;
}

// No exception may cross libLBFGS, so one is kept for later, and the line search is made to fail.
double Maximiser::objective(void* self, const double* whitened, double* slopes, int size, double /*step*/) noexcept {
  Maximiser& climb = *static_cast<Maximiser*>(self);
  std::fill_n(slopes, size, 0.0);
  if (climb.failure_ || climb.evaluations_ >= climb.max_evaluations_) return kInfinity;
  try {
    if (std::all_of(whitened, whitened + size, [](double move) { return move == 0; }) && climb.origin_ == climb.best_) {
      climb.whiten_gradient(climb.best_gradient_, slopes);
      std::transform(slopes, slopes + size, slopes, std::negate());
      return -climb.value_;
    }
    climb.trial_ = climb.origin_;
    if (climb.axes_.empty())
      std::ranges::transform(climb.origin_, std::span(whitened, size), climb.trial_.begin(), std::plus());
    if (!climb.axes_.empty())
      multiply({climb.axes_.data(), Form::kTransposed}, {whitened}, size, size, 1, 1, climb.trial_.data());
    const double value = climb.try_point(climb.trial_);
    if (value == -kInfinity) return kInfinity;
    climb.whiten_gradient(climb.gradient_, slopes);
    std::transform(slopes, slopes + size, slopes, std::negate());
    return -value;
  } catch (...) {
    climb.failure_ = std::current_exception();
    return kInfinity;
  }
}

void Maximiser::run_lbfgs(int iterations) {
  // libLBFGS's first step has length one, so the axes are stretched to make that a Newton step, of at most one in any
  // place that is large on its own scale.
  const double length = std::sqrt(2 * gain_left());
  double stretch = axes_.empty() ? 1 : length;
  if (!axes_.empty()) {
    std::vector<double> slopes(size_);
    whiten_gradient(best_gradient_, slopes.data());
    multiply({axes_.data(), Form::kTransposed}, {slopes.data()}, size_, size_, 1, 0, trial_.data());
    for (int64_t j = 0; j < size_; ++j)
      stretch = std::min(stretch, length * std::max(1.0, std::abs(best_[j]) / 4) / std::abs(trial_[j]));
  }
  const std::vector<double> axes = axes_;
  for (double& entry : axes_) entry *= stretch;
  origin_ = best_;
  lbfgs_parameter_t parameters;
  lbfgs_parameter_init(&parameters);
  parameters.m = 20;
  parameters.epsilon = 0;
  parameters.max_iterations = iterations;
  parameters.max_linesearch = 25;
  // Backtracking takes an infinite value in its stride.
  parameters.linesearch = LBFGS_LINESEARCH_BACKTRACKING_WOLFE;
  const std::unique_ptr<double, decltype(&lbfgs_free)> whitened(lbfgs_malloc(static_cast<int>(size_)), &lbfgs_free);
  if (!whitened) throw std::bad_alloc();
  std::fill_n(whitened.get(), size_, 0.0);
  enough_slope_ = stretch * std::sqrt(negligible_gain());
  const auto is_enough = [](void* self, const double*, const double*, double, double, double slope, double, int, int,
                            int) { return static_cast<int>(slope < static_cast<Maximiser*>(self)->enough_slope_); };
  const int code = lbfgs(static_cast<int>(size_), whitened.get(), nullptr, objective, is_enough, this, &parameters);
  axes_ = axes;
  if (failure_) std::rethrow_exception(failure_);
  if (code == LBFGSERR_OUTOFMEMORY) throw std::bad_alloc();
}

double Maximiser::negligible_gain() const {
  return std::max(kNegligibleGain, kRoundings * kEpsilon * std::abs(value_));
}

// A scale that is far too small has no slope to speak of, whether or not zero is its best value.
bool Maximiser::leave_plateau(const Indices& logs) {
  const double before = value_;
  for (const int32_t place : logs) {
    if (deviations_[place] < 100) continue;
    std::vector<double> raised = best_;
    for (int steps = 0; steps < 30; ++steps) {
      raised[place] += 2;
      if (try_point(raised) < value_ - 1e-3) break;
    }
  }
  return value_ > before + 1e-6;
}

bool Maximiser::climb(const Indices& logs) {
  bool curves_down = true;
  for (double gained = kInfinity; size_ > 0;) {
    // After a small gain the metric still holds.
    if (gained > kSmallGain || !curves_down) curves_down = fit_metric();
    const double left = gain_left();
    const bool stuck = gained <= negligible_gain();
    if ((left <= negligible_gain() || stuck) && !leave_plateau(logs))
      return curves_down && left <= 1e-6 * (axes_.empty() ? static_cast<double>(size_) : 1) + 1e3 * negligible_gain();
    if (evaluations_ >= max_evaluations_) return false;
    const double before = value_;
    run_lbfgs(axes_.empty() ? 0 : static_cast<int>(5 + size_));
    gained = value_ - before;
  }
  return true;
}

}  // namespace bsm
