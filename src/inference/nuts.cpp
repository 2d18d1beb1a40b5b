#include "inference/nuts.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "linalg/dense.h"

namespace bsm {
namespace {

constexpr double kDivergentEnergy = 1000;

double log_add(double first, double second) {
  return std::max(first, second) + std::log1p(std::exp(-std::abs(first - second)));
}

// Whether a stretch whose momenta add up to  total + extra  still moves on at both ends.
bool goes_on(const std::vector<double>& start, const std::vector<double>& end, const std::vector<double>& total,
             const std::vector<double>& extra) {
  double at_start = 0;
  double at_end = 0;
  for (size_t i = 0; i < total.size(); ++i) {
    at_start += start[i] * (total[i] + extra[i]);
    at_end += end[i] * (total[i] + extra[i]);
  }
  return at_start > 0 && at_end > 0;
}

}  // namespace

Nuts::Nuts(Evaluator& evaluator, const std::vector<double>& start, int max_depth, Random& random)
    : evaluator_(evaluator),
      random_(random),
      size_(evaluator.size()),
      gradient_(size_),
      current_{start, Vector(size_), Vector(size_)},
      spares_(max_depth) {
  set_metric({Vector(size_, 1)});
}

void Nuts::set_metric(Metric metric) {
  metric_ = std::move(metric);
  feel_force(current_);
}

void Nuts::feel_force(State& state) {
  state.log_density = evaluator_.log_density_or_nan(state.position.data(), gradient_.data());
  if (metric_.dense)
    return multiply({metric_.factor.data(), Form::kTransposed}, {gradient_.data()}, size_, size_, 1, 0,
                    state.force.data());
  for (int64_t i = 0; i < size_; ++i) state.force[i] = metric_.factor[i] * gradient_[i];
}

void Nuts::leapfrog(State& state, double step) {
  for (int64_t i = 0; i < size_; ++i) gradient_[i] = step * (state.momentum[i] += step / 2 * state.force[i]);
  if (metric_.dense) {
    multiply({metric_.factor.data()}, {gradient_.data()}, size_, size_, 1, 1, state.position.data());
  } else {
    for (int64_t i = 0; i < size_; ++i) state.position[i] += metric_.factor[i] * gradient_[i];
  }
  feel_force(state);
  for (int64_t i = 0; i < size_; ++i) state.momentum[i] += step / 2 * state.force[i];
}

// A point with no density has infinite energy, and so is rejected.
double Nuts::energy(const State& state) {
  const double total =
      std::inner_product(state.momentum.begin(), state.momentum.end(), state.momentum.begin(), 0.0) / 2 -
      state.log_density;
  return std::isnan(total) ? kInfinity : total;
}

void Nuts::refresh_momentum() {
  std::ranges::generate(current_.momentum, [&] { return random_.normal(); });
  start_energy_ = energy(current_);
}

double Nuts::find_step_size(double step) {
  const auto accepts = [&] {
    refresh_momentum();
    leapfrog(edges_[0] = current_, step);
    return start_energy_ - energy(edges_[0]) > std::log(0.8);
  };
  const bool growing = accepts();
  for (int tries = 0; tries < 100; ++tries) {
    step *= growing ? 2 : 0.5;
    if (accepts() != growing) break;
  }
  return step;
}

// Besides the whole, each half is checked with the nearest point of the other, which catches a turn between them.
bool Nuts::join(Stretch& first, const Stretch& second) {
  const bool open = goes_on(first.first_momentum, second.last_momentum, first.total_momentum, second.total_momentum) &&
                    goes_on(first.first_momentum, second.first_momentum, first.total_momentum, second.first_momentum) &&
                    goes_on(first.last_momentum, second.last_momentum, second.total_momentum, first.last_momentum);
  std::ranges::transform(first.total_momentum, second.total_momentum, first.total_momentum.begin(), std::plus());
  first.last_momentum = second.last_momentum;
  first.log_weight = log_add(first.log_weight, second.log_weight);
  return open;
}

// Integrates 2^depth steps from the edge. False if they diverge or turn back.
bool Nuts::grow(int depth, State& edge, double step, Stretch& stretch) {
  if (depth == 0) {
    leapfrog(edge, step);
    stretch.log_weight = start_energy_ - energy(edge);
    ++transition_.leapfrogs;
    transition_.acceptance += std::exp(std::min(stretch.log_weight, 0.0));
    if (stretch.log_weight < -kDivergentEnergy) {
      // Leaving the domain is a rejection, not a fault of the integrator.
      transition_.divergent = std::isfinite(edge.log_density) ? 1 : 0;
      return false;
    }
    stretch.first_momentum = stretch.last_momentum = stretch.total_momentum = edge.momentum;
    stretch.chosen = edge;
    return true;
  }
  Stretch& second = spares_[depth - 1];
  if (!grow(depth - 1, edge, step, stretch) || !grow(depth - 1, edge, step, second)) return false;
  const bool open = join(stretch, second);
  if (random_.uniform() < std::exp(second.log_weight - stretch.log_weight)) std::swap(stretch.chosen, second.chosen);
  return open;
}

Transition Nuts::move(double step) {
  refresh_momentum();
  transition_ = {};
  edges_[0] = edges_[1] = current_;
  whole_.first_momentum = whole_.last_momentum = whole_.total_momentum = current_.momentum;
  whole_.log_weight = 0;
  bool heading_forward = true;
  for (int depth = 0; depth < std::ssize(spares_); ++depth) {
    const bool forward = random_.uniform() < 0.5;
    if (std::exchange(heading_forward, forward) != forward) std::swap(whole_.first_momentum, whole_.last_momentum);
    Stretch& fresh = spares_[depth];
    if (!grow(depth, edges_[forward ? 1 : 0], forward ? step : -step, fresh)) break;
    ++transition_.depth;
    // The new half is favoured, which moves the chain further.
    if (random_.uniform() < std::exp(fresh.log_weight - whole_.log_weight)) std::swap(current_, fresh.chosen);
    if (!join(whole_, fresh)) break;
  }
  transition_.log_density = current_.log_density;
  transition_.acceptance /= transition_.leapfrogs;
  transition_.step_size = step;
  transition_.energy = energy(current_);
  return transition_;
}

}  // namespace bsm
