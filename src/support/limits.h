// The stated limits. Passing one is refused before the memory is asked for.
#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

#include "support/error.h"

namespace bsm {

inline constexpr int64_t kMaxTextBytes = int64_t{64} << 20;
inline constexpr int kMaxNesting = 256;
inline constexpr int kMaxRank = 8;
inline constexpr int64_t kMaxElements = std::numeric_limits<int32_t>::max();

// Takes a double so that a product of sizes cannot overflow on its way here.
inline int32_t checked_count(double count, std::string_view what) {
  if (count > kMaxElements) {
    refuse(Status::kOverBudget, "too_large", "", "{} would hold {:.4g} elements; the limit is {}", what, count,
           kMaxElements);
  }
  return static_cast<int32_t>(count);
}

struct MemoryLimit {
  double max_bytes = std::numeric_limits<double>::infinity();

  void require(double bytes, std::string_view what) const {
    if (bytes > max_bytes) {
      refuse(Status::kOverBudget, "max_bytes", "", "{} needs {:.0f} bytes; the option max_bytes is {:.0f}", what, bytes,
             max_bytes);
    }
  }
  void require_doubles(double count, std::string_view what) const { require(count * sizeof(double), what); }
};

}  // namespace bsm
