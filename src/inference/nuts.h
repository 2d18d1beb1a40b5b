// One chain of the no-U-turn sampler, with multinomial choice along the trajectory.
#pragma once

#include <vector>

#include "graph/evaluator.h"

namespace bsm {

// Momenta live where the metric is the identity: a move is  factor * momentum.
struct Metric {
  std::vector<double> factor;  // a scale for each place, or a lower triangle
  bool dense = false;
};

struct Transition {
  double log_density;
  double acceptance;
  double step_size;
  double depth;
  double leapfrogs;
  double divergent;
  double energy;
};

class Nuts {
 public:
  Nuts(Evaluator& evaluator, const std::vector<double>& start, int max_depth, Random& random);

  const std::vector<double>& position() const { return current_.position; }
  void set_metric(Metric metric);
  // Doubles or halves the step until one leapfrog is accepted about four times in five.
  double find_step_size(double step);
  Transition move(double step);

 private:
  using Vector = std::vector<double>;
  struct State {
    Vector position;
    Vector force;  // the gradient, where the metric is the identity
    Vector momentum;
    double log_density = 0;
  };
  // A stretch of trajectory, in the order in which it was integrated.
  struct Stretch {
    Vector first_momentum;
    Vector last_momentum;
    Vector total_momentum;
    State chosen;
    double log_weight = 0;
  };

  void feel_force(State& state);
  void leapfrog(State& state, double step);
  void refresh_momentum();
  static double energy(const State& state);
  bool grow(int depth, State& edge, double step, Stretch& stretch);
  static bool join(Stretch& first, const Stretch& second);

  Evaluator& evaluator_;
  Random& random_;
  int64_t size_;
  Metric metric_;
  Vector gradient_;
  State current_;
  std::array<State, 2> edges_;
  Stretch whole_;
  std::vector<Stretch> spares_;  // by depth
  double start_energy_ = 0;
  Transition transition_{};
};

}  // namespace bsm
