#include "linear/front.h"

#include <algorithm>

namespace bsm {

Front::Front(int32_t columns, int32_t pivot_count, int32_t reduced, Lists patterns, std::vector<bool> moving)
    : width(columns), pivots(pivot_count), rows(std::move(patterns)), moves(std::move(moving)),
      any_moves(std::ranges::count(moves, true) > 0) {
  const int32_t stride = width + 1;
  // One more row, of zeros, stands in for a pivot that no row reaches.
  const int32_t spare = rows.size();
  std::vector<uint8_t> nonzero(checked_count(static_cast<double>(forward_registers()), "a step"));
  for (int32_t row = 0; row < spare; ++row) {
    for (const int32_t column : rows[row]) nonzero[loaded.emplace_back(row * stride + column)] = 1;
  }
  std::vector<uint8_t> defined = nonzero;
  const auto define = [&](int32_t first, int32_t count) {
    for (int32_t at = first; at < first + count; ++at) {
      if (std::exchange(defined[at], 1) == 0) cleared.push_back(at);
    }
  };
  const auto entries_in = [&](int32_t row) { return std::count(&nonzero[row * stride], &nonzero[row * stride + width], 1); };

  Indices open = iota(spare);
  for (int32_t column = 0; column < reduced; ++column) {
    std::vector<std::pair<int64_t, int32_t>> reaching;
    for (const int32_t row : open) {
      if (nonzero[row * stride + column] != 0) reaching.emplace_back(entries_in(row), row);
    }
    // Short rows first: each row comes out with the pattern of all before it.
    std::ranges::sort(reaching);
    const int32_t keeper = reaching.empty() ? spare : reaching[0].second;
    for (size_t i = 1; i < reaching.size(); ++i) {
      const Rotation rotation{keeper * stride + column, reaching[i].second * stride + column, width - column};
      rotations.push_back(rotation);
      define(rotation.keeper, stride - column);
      define(rotation.zeroed, stride - column);
      nonzero[rotation.zeroed] = 0;
      for (int32_t j = 1; j <= rotation.later; ++j) nonzero[rotation.zeroed + j] = nonzero[rotation.keeper + j] |= nonzero[rotation.zeroed + j];
    }
    std::erase(open, keeper);
    if (column >= pivots) continue;
    define(pivot_rows.emplace_back(keeper * stride + column), stride - column);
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
      leftover_registers.push_back(row * stride + column);
    }
    leftovers.close();
  }
}

}  // namespace bsm
