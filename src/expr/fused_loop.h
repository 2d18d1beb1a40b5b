// One pass over arrays of one size. Every step works on a tile, so what lies between steps never leaves the cache.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "expr/pool.h"

namespace bsm {

inline constexpr int64_t kTileSize = 512;

// How a small array repeats over a large one, with neighbouring axes that behave alike merged.
struct Repetition {
  Repetition() = default;
  Repetition(const Shape& small, const Shape& large);

  Shape sizes;    // innermost first
  Shape strides;  // in the small array; the innermost is 0 or 1
};

struct LoopStep {
  Kind kind = Kind::kMap;
  Loop loop = nullptr;  // of a map, or of a sum that takes in the map before it
  std::array<Stream, 3> in{};
  double* out = nullptr;
  // -1 for a whole array, which the tile's start is added to; 0 for a tile register, a scalar or an indexed array.
  std::array<int64_t, 3> in_follows{};
  int64_t out_follows = 0;
  int64_t out_size = 0;
  Repetition repetition{};
  std::shared_ptr<const Indices> indices{};
  bool has_holes = false;
};

struct FusedLoop {
  int64_t size = 0;
  std::vector<LoopStep> steps;
  std::vector<const double*> scalars;  // each is spread over one vector of `spread` before the pass
  Buffer spread;
};

void run_loop(FusedLoop& loop);

}  // namespace bsm
