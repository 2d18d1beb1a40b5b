// The one Householder kernel: folds a tile of rows into an upper triangle. Triangle owns its buffers.
#pragma once

#include <cstdint>

#include "linalg/triangle.h"

namespace bsm {

inline constexpr int64_t kMostTileRows = 256;
inline constexpr int64_t kReflectorStride = padded_stride(kMostTileRows);

// A wide tile does not stay in the cache, so its later strips take the reflectors of this many columns at one visit.
inline constexpr int64_t kGroupColumns = 9 * kMaxLanes;

// Rows and columns of both matrices are padded with zeros to whole vectors.
struct Fold {
  double* factor;
  double* tile;          // destroyed
  double* targets;       // the tile's last column, where that would have a vector to itself; else null. Destroyed.
  double* reflectors;    // scratch: up to kGroupColumns columns, kReflectorStride apart
  const int32_t* leads;  // ascending; a row is zero before its lead
  int64_t rows;
  int64_t columns;
  int64_t stride;
};

void fold_tile(const Fold& fold);

// Writes `count` rows of the panel from `first` on, with zeros elsewhere, and with the target in column `width`
// unless it is kept `apart`.
void copy_rows(const Panel& panel, int64_t first, int64_t count, int64_t width, bool apart, double* to, int64_t stride);

}  // namespace bsm
