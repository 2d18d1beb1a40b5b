// Seeded streams of random numbers.
#pragma once

#include <cstdint>
#include <random>

namespace bsm {

// One seed has many independent streams, so that chains do not depend on how threads share them out.
class Random {
 public:
  explicit Random(int64_t seed, int64_t stream = 0);

  double uniform();  // in (0, 1)
  double normal();
  double gamma(double shape);
  double poisson(double rate);
  double binomial(double trials, double chance);
  // An index with a chance in proportion to its weight.
  int64_t category(const double* weights, int64_t count);

 private:
  std::mt19937_64 engine_;
};

}  // namespace bsm
