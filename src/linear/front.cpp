#include "linear/front.h"

#include <algorithm>

namespace bsm {

Front::Front(int32_t columns, int32_t pivot_count, int32_t reduced, Lists patterns, std::vector<bool> moving)
    : width(columns),
      pivots(pivot_count),
      rows(std::move(patterns)),
      moves(std::move(moving)),
      any_moves(std::ranges::count(moves, true) > 0) {
  const int32_t stride = width + 1;
  // Further rows, of zeros, stand in for the pivots that no row reaches.
  const int32_t spare = rows.size();
  std::vector<uint8_t> nonzero(checked_count(static_cast<double>(entries()), "a step"));
  for (int32_t row = 0; row < spare; ++row) {
    for (const int32_t column : rows[row]) nonzero[loaded.emplace_back(row * stride + column)] = 1;
  }
  const auto entries_in = [&](int32_t row) {
    return std::count(&nonzero[row * stride], &nonzero[row * stride + width], 1);
  };

  Indices open = iota(spare);
  for (int32_t column = 0; column < reduced; ++column) {
    std::vector<std::pair<int64_t, int32_t>> reaching;
    for (const int32_t row : open) {
      if (nonzero[row * stride + column] != 0) reaching.emplace_back(entries_in(row), row);
    }
    // Short rows first: each row comes out with the pattern of all before it.
    std::ranges::sort(reaching);
    const int32_t keeper = reaching.empty() ? spare + std::min(column, pivots) : reaching[0].second;
    for (size_t i = 1; i < reaching.size(); ++i) {
      const Rotation rotation{keeper * stride + column, reaching[i].second * stride + column, width - column};
      rotations.push_back(rotation);
      nonzero[rotation.zeroed] = 0;
      for (int32_t j = 1; j <= rotation.later; ++j)
        nonzero[rotation.zeroed + j] = nonzero[rotation.keeper + j] |= nonzero[rotation.zeroed + j];
    }
    std::erase(open, keeper);
    if (column >= pivots) continue;
    for (int32_t j = column; j <= width; ++j) factor.push_back(keeper * stride + j);
    std::fill_n(&nonzero[keeper * stride], stride, 0);
  }

  for (int32_t row = 0; row < spare; ++row) {
    if (entries_in(row) == 0) {
      if (nonzero[row * stride + width] != 0) residuals.push_back(row * stride + width);
      continue;
    }
    for (int32_t column = 0; column <= width; ++column) {
      if (nonzero[row * stride + column] == 0) continue;
      leftovers.push(column);
      leftover_entries.push_back(row * stride + column);
    }
    leftovers.close();
  }
}

}  // namespace bsm
