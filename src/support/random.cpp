#include "support/random.h"

// Boost's distributions give the same numbers with every standard library, and do not touch signgam.
#include <boost/random/binomial_distribution.hpp>
#include <boost/random/gamma_distribution.hpp>
#include <boost/random/normal_distribution.hpp>
#include <boost/random/poisson_distribution.hpp>
#include <numeric>

#include "support/numbers.h"

namespace bsm {
namespace {

// Counts above this do not fit the integer that Boost draws.
constexpr double kLargestCount = 1e18;

}  // namespace

Random::Random(int64_t seed, int64_t stream) : engine_(hash_mix(hash_mix(1, seed), stream)) {}

double Random::uniform() { return (static_cast<double>(engine_() >> 12) + 0.5) * 0x1p-52; }

double Random::normal() { return boost::random::normal_distribution<double>()(engine_); }

double Random::gamma(double shape) {
  return shape > 0 && shape < kInfinity ? boost::random::gamma_distribution<double>(shape)(engine_) : kNaN;
}

double Random::poisson(double rate) {
  if (!(rate >= 0 && rate < kLargestCount)) return kNaN;
  return rate == 0 ? 0 : static_cast<double>(boost::random::poisson_distribution<int64_t>(rate)(engine_));
}

double Random::binomial(double trials, double chance) {
  if (!(trials >= 0 && trials < kLargestCount && chance >= 0 && chance <= 1)) return kNaN;
  return static_cast<double>(
      boost::random::binomial_distribution<int64_t>(static_cast<int64_t>(trials), chance)(engine_));
}

int64_t Random::category(const double* weights, int64_t count) {
  double left = uniform() * std::accumulate(weights, weights + count, 0.0);
  int64_t chosen = 0;
  for (int64_t index = 0; index < count && left > 0; ++index) {
    if (weights[index] > 0) chosen = index;
    left -= weights[index];
  }
  return chosen;
}

}  // namespace bsm
