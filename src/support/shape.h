// Shapes with NumPy's broadcasting, and lists of flat row-major indices.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace bsm {

using Shape = std::vector<int64_t>;
using Indices = std::vector<int32_t>;

// Refuses a shape past kMaxElements, so a flat index always fits Indices.
int64_t element_count(const Shape& shape);
void check_rank(int64_t rank);

Shape broadcast_shapes(const Shape& first, const Shape& second);
bool broadcasts_to(const Shape& from, const Shape& to);
// For each axis of `to`, the step in an array of shape `from`; 0 along an axis that is repeated.
Shape broadcast_strides(const Shape& from, const Shape& to);

// The element of an array of shape `from` that stands at `element` once it is broadcast to `to`.
int64_t broadcast_source(std::span<const int64_t> from, const Shape& to, int64_t element);

Shape without_last(const Shape& shape, int64_t axes);
Shape last_axes(const Shape& shape, int64_t axes);
Shape joined(Shape first, const Shape& second);

Indices iota(int64_t count, int64_t first = 0);
// first + the sum of position * stride, for every position of `shape` in row-major order.
Indices strided_indices(const Shape& shape, const Shape& strides, int64_t first = 0);
Indices broadcast_indices(const Shape& from, const Shape& to);
Indices picked(std::span<const int32_t> from, std::span<const int32_t> positions);

// Whether each index is one more than the last.
bool is_run(std::span<const int32_t> indices);

std::string shape_text(const Shape& shape);
std::string bad_index_text(double index, int64_t size);
// "u[3, 1]", or the bare name of a scalar.
std::string element_text(std::string_view name, const Shape& shape, int64_t flat);

}  // namespace bsm
