// Measures how far a block's densities depart from affinity. Only user functions need it; the rest is proved.
#pragma once

#include <array>
#include <optional>

#include "linear/analysis.h"

namespace bsm {

inline constexpr std::array kDefaultScales{1e-3, 1.0, 1e3};
inline constexpr double kDefaultRelativeTolerance = 1e4 * kEpsilon;

struct ProbeOptions {
  std::vector<double> scales{kDefaultScales.begin(), kDefaultScales.end()};
  double rtol = kDefaultRelativeTolerance;
  int64_t seed = 0;
  // Points over all the graph's latents, whose block is ignored; then this many more, with the outside latents drawn
  // from their priors.
  std::vector<std::vector<double>> points{};
  int64_t draws = 2;
};

// The largest relative departure above roundoff, for each point and scale. One that fails is a StructureError.
std::vector<double> probe_affinity(const BlockAnalysis& block, const ProbeOptions& options);

struct PriorMoments {
  std::vector<double> mean;
  std::vector<double> deviation;
};
// By column, at a point over all latents, with each member's parents in the block at their means. A flat one has mean
// 0.
PriorMoments prior_moments(const BlockAnalysis& block, std::vector<double> point, double flat_deviation);

}  // namespace bsm
