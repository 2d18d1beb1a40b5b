// Constants and integer helpers that several layers share.
#pragma once

#include <cstdint>
#include <limits>

namespace bsm {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
inline constexpr double kEpsilon = std::numeric_limits<double>::epsilon();
inline constexpr double kSqrtEpsilon = 0x1p-26;
inline constexpr double kHalfLogTwoPi = 0.918938533204672741780329736406;

// Doubles in the widest vector that any kernel uses.
inline constexpr int64_t kMaxLanes = 8;

constexpr int64_t round_up(int64_t count, int64_t multiple) { return (count + multiple - 1) / multiple * multiple; }

inline bool all_finite(const double* values, int64_t count) {
  int faults = 0;
  for (int64_t i = 0; i < count; ++i) faults |= static_cast<int>(values[i] - values[i] != 0);
  return faults == 0;
}

constexpr uint64_t hash_mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9E3779B97F4A7C15ULL;
  return hash ^ (hash >> 29);
}

}  // namespace bsm
