#include "support/shape.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "support/limits.h"

namespace bsm {

int64_t element_count(const Shape& shape) {
  double count = 1;
  for (const int64_t size : shape) count *= static_cast<double>(std::max<int64_t>(size, 1));
  const int64_t checked = checked_count(count, "an array");
  return std::ranges::find(shape, 0) == shape.end() ? checked : 0;
}

void check_rank(int64_t rank) {
  if (rank > kMaxRank) refuse(Status::kOverBudget, "rank", "", "an array has {} axes; the limit is {}", rank, kMaxRank);
}

Shape broadcast_shapes(const Shape& first, const Shape& second) {
  if (first.size() < second.size()) return broadcast_shapes(second, first);
  Shape result = first;
  const size_t skipped = first.size() - second.size();
  for (size_t axis = 0; axis < second.size(); ++axis) {
    int64_t& size = result[skipped + axis];
    if (size == 1) size = second[axis];
    if (second[axis] != 1 && second[axis] != size) {
      refuse(Status::kGraphError, "shape", "", "the shapes {} and {} do not broadcast", shape_text(first),
             shape_text(second));
    }
  }
  return result;
}

bool broadcasts_to(const Shape& from, const Shape& to) {
  return from.size() <= to.size() && std::equal(from.rbegin(), from.rend(), to.rbegin(),
                                                [](int64_t have, int64_t want) { return have == 1 || have == want; });
}

Shape broadcast_strides(const Shape& from, const Shape& to) {
  Shape strides(to.size(), 0);
  int64_t stride = 1;
  for (size_t back = 1; back <= std::min(from.size(), to.size()); ++back) {
    const int64_t size = from[from.size() - back];
    if (size != 1) strides[to.size() - back] = stride;
    stride *= size;
  }
  return strides;
}

int64_t broadcast_source(std::span<const int64_t> from, const Shape& to, int64_t element) {
  int64_t source = 0;
  int64_t stride = 1;
  for (size_t back = 1; back <= from.size(); ++back) {
    const int64_t size = to[to.size() - back];
    if (from[from.size() - back] != 1) {
      source += element % size * stride;
      stride *= size;
    }
    element /= size;
  }
  return source;
}

Shape without_last(const Shape& shape, int64_t axes) {
  return {shape.begin(), shape.end() - std::min(axes, std::ssize(shape))};
}

Shape last_axes(const Shape& shape, int64_t axes) {
  return {shape.end() - std::min(axes, std::ssize(shape)), shape.end()};
}

Shape joined(Shape first, const Shape& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

Indices iota(int64_t count, int64_t first) {
  Indices indices(count);
  std::iota(indices.begin(), indices.end(), static_cast<int32_t>(first));
  return indices;
}

Indices strided_indices(const Shape& shape, const Shape& strides, int64_t first) {
  Indices indices(element_count(shape));
  if (indices.empty()) return indices;
  indices[0] = static_cast<int32_t>(first);
  int64_t filled = 1;
  for (size_t axis = shape.size(); axis-- > 0;) {
    for (int64_t position = 1; position < shape[axis]; ++position) {
      const auto step = static_cast<int32_t>(position * strides[axis]);
      for (int64_t i = 0; i < filled; ++i) indices[position * filled + i] = indices[i] + step;
    }
    filled *= shape[axis];
  }
  return indices;
}

Indices broadcast_indices(const Shape& from, const Shape& to) {
  return strided_indices(to, broadcast_strides(from, to));
}

Indices picked(std::span<const int32_t> from, std::span<const int32_t> positions) {
  Indices result(positions.size());
  std::ranges::transform(positions, result.begin(), [&](int32_t at) { return at < 0 ? at : from[at]; });
  return result;
}

bool is_run(std::span<const int32_t> indices) {
  return std::ranges::adjacent_find(indices, [](int32_t a, int32_t b) { return b != a + 1; }) == indices.end();
}

std::string bad_index_text(double index, int64_t size) {
  return fmt::format("{} is not an index of an axis of size {}: indices are whole numbers that count from 0", index,
                     size);
}

std::string shape_text(const Shape& shape) { return fmt::format("[{}]", fmt::join(shape, ", ")); }

std::string element_text(std::string_view name, const Shape& shape, int64_t flat) {
  Shape position(shape.size());
  for (size_t axis = shape.size(); axis-- > 0; flat /= shape[axis]) position[axis] = flat % shape[axis];
  return std::string(name) + (shape.empty() ? "" : shape_text(position));
}

}  // namespace bsm
