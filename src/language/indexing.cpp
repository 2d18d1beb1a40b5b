#include "language/indexing.h"

#include <algorithm>
#include <cmath>

#include "expr/build.h"
#include "expr/operations.h"
#include "language/builtins.h"

namespace bsm {
namespace {

bool is_whole_below(double value, int64_t end) {
  return value >= 0 && value < static_cast<double>(end) && value == std::floor(value);
}

int64_t slice_bound(Expr bound, int64_t size, int64_t absent) {
  if (!bound) return absent;
  const double value = constant_scalar(bound, "a slice's bound");
  if (!is_whole_below(value, size + 1)) {
    refuse(Status::kGraphError, "index", "",
           "{} is not a bound on an axis of size {}: indices are whole numbers that count from 0", value, size);
  }
  return static_cast<int64_t>(value);
}

struct IndexedAxis {
  Expr index;
  int64_t size;
  int64_t stride;
};

// The result's axes are the sliced ones, with those of the broadcast indices put in at `insertion`.
struct Selection {
  Selection(const Shape& shape, std::span<const Subscript> subscripts) {
    const Shape own_strides = broadcast_strides(shape, shape);
    size_t axis = 0;
    for (const Subscript& subscript : subscripts) {
      if (subscript.form == Subscript::Form::kNewAxis) {
        add_axis(1, 0);
        continue;
      }
      if (axis == shape.size())
        refuse(Status::kGraphError, "index", "", "too many indices for the shape {}", shape_text(shape));
      if (subscript.form == Subscript::Form::kSlice) {
        add_slice(subscript, shape[axis], own_strides[axis]);
      } else {
        add_index({subscript.index, shape[axis], own_strides[axis]});
      }
      ++axis;
    }
    for (; axis < shape.size(); ++axis) add_axis(shape[axis], own_strides[axis]);
  }

  void add_axis(int64_t size, int64_t stride) {
    sizes.push_back(size);
    strides.push_back(stride);
  }

  void add_slice(const Subscript& subscript, int64_t size, int64_t stride) {
    const int64_t begin = slice_bound(subscript.slice[0], size, 0);
    const int64_t end = slice_bound(subscript.slice[1], size, size);
    const int64_t step = subscript.slice[2] ? size_from(subscript.slice[2]) : 1;
    if (step == 0) refuse(Status::kGraphError, "index", "", "a slice's step must be positive");
    first += begin * stride;
    add_axis(std::max<int64_t>(end - begin + step - 1, 0) / step, stride * step);
  }

  void add_index(const IndexedAxis& axis) {
    // Indices with a slice between them go to the front.
    if (fixed.empty() && moving.empty()) insertion = std::ssize(sizes);
    if (insertion != std::ssize(sizes)) insertion = 0;
    (axis.index->moves ? moving : fixed).push_back(axis);
    all_indices = broadcast_shapes(all_indices, axis.index.shape());
    if (!axis.index->moves) fixed_indices = broadcast_shapes(fixed_indices, axis.index.shape());
  }

  Shape sizes;
  Shape strides;
  int64_t first = 0;
  int64_t insertion = 0;
  std::vector<IndexedAxis> fixed;
  std::vector<IndexedAxis> moving;
  Shape all_indices;
  Shape fixed_indices;
};

Indices fixed_offsets(const Selection& selection, std::string_view expression, Hazards& hazards) {
  Indices offsets(element_count(selection.fixed_indices));
  for (const auto& [index, size, stride] : selection.fixed) {
    const Array& values = value_of(broadcast(index, selection.fixed_indices));
    for (int64_t i = 0; i < values.size(); ++i) {
      if (!is_whole_below(values[i], size)) offsets[i] = hazards.note_bad_index(values[i], size, expression);
      if (offsets[i] >= 0) offsets[i] += static_cast<int32_t>(static_cast<int64_t>(values[i]) * stride);
    }
  }
  return offsets;
}

}  // namespace

Expr subscripted(Expr array, std::span<const Subscript> subscripts, std::string_view expression, Hazards& hazards) {
  Selection selection(array.shape(), subscripts);
  const int64_t trailing = std::ssize(selection.sizes) - selection.insertion;
  // The axes that moving indices choose along come last.
  Exprs choices;
  for (const auto& [index, size, stride] : selection.moving) {
    selection.add_axis(size, stride);
    choices.push_back(reshape(index, joined(index.shape(), Shape(trailing, 1))));
  }
  const int64_t inner_rank = trailing + std::ssize(choices);
  const Shape outer_shape = without_last(selection.sizes, inner_rank);
  const Shape inner_shape = last_axes(selection.sizes, inner_rank);
  const Shape padding(selection.all_indices.size() - selection.fixed_indices.size(), 1);
  const Shape shape = joined(joined(joined(outer_shape, padding), selection.fixed_indices), inner_shape);
  array.pool->memory.require(static_cast<double>(element_count(shape)) * sizeof(int32_t), "a list of indices");

  Indices places;
  if (element_count(shape) > 0) {
    places.reserve(element_count(shape));
    const Indices offsets = fixed_offsets(selection, expression, hazards);
    const Indices inner = strided_indices(inner_shape, last_axes(selection.strides, inner_rank));
    for (const int32_t outer :
         strided_indices(outer_shape, without_last(selection.strides, inner_rank), selection.first)) {
      for (const int32_t offset : offsets) {
        for (const int32_t step : inner) places.push_back(offset < 0 ? offset : outer + offset + step);
      }
    }
  }
  const Expr picked = gather(array, std::move(places), shape);
  return choices.empty() ? picked : choose(picked, choices);
}

}  // namespace bsm
