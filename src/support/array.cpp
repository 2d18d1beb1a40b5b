#include "support/array.h"

#include <algorithm>
#include <array>
#include <new>
#include <unordered_map>

#include "support/limits.h"
#include "support/text.h"

namespace bsm {
namespace {

constexpr std::align_val_t kAlignment{kMaxLanes * sizeof(double)};

// Calls visit(row-major position, column-major position) for every element.
template <class Visit>
void pair_layouts(const Shape& shape, Visit visit) {
  std::array<int64_t, kMaxRank> position{};
  std::array<int64_t, kMaxRank> stride{};
  int64_t count = 1;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    stride[axis] = count;
    count *= shape[axis];
  }
  for (int64_t row_major = 0, column_major = 0; row_major < count; ++row_major) {
    visit(row_major, column_major);
    for (size_t axis = shape.size(); axis-- > 0;) {
      column_major += stride[axis];
      if (++position[axis] < shape[axis]) break;
      column_major -= stride[axis] * shape[axis];
      position[axis] = 0;
    }
  }
}

Buffer copy_of(std::span<const double> numbers) {
  Buffer buffer(std::ssize(numbers));
  std::ranges::copy(numbers, buffer.data());
  return buffer;
}

}  // namespace

Buffer::Buffer(int64_t size) : size_(size) {
  const int64_t padded = size + kMaxLanes;
  data_.reset(static_cast<double*>(::operator new(padded * sizeof(double), kAlignment)));
  std::fill_n(data(), padded, 0.0);
}

void Buffer::Release::operator()(double* data) const { ::operator delete(data, kAlignment); }

Array::Array(Shape shape, Buffer numbers) : shape_(std::move(shape)), size_(element_count(shape_)) {
  const auto owner = std::make_shared<const Buffer>(std::move(numbers));
  data_ = std::shared_ptr<const double>(owner, owner->data());
}

Array::Array(Shape shape, std::span<const double> numbers) : Array(std::move(shape), copy_of(numbers)) {}

Array Array::view(Shape shape, int64_t offset) const {
  Array result;
  result.size_ = element_count(shape);
  result.shape_ = std::move(shape);
  result.data_ = std::shared_ptr<const double>(data_, data() + offset);
  return result;
}

void read_layout(const double* from, Layout layout, const Shape& shape, double* row_major) {
  if (layout == Layout::kRowMajor || shape.size() < 2) {
    std::copy_n(from, element_count(shape), row_major);
  } else {
    pair_layouts(shape, [&](int64_t ours, int64_t theirs) { row_major[ours] = from[theirs]; });
  }
}

void write_layout(const double* row_major, const Shape& shape, Layout layout, double* to) {
  if (layout == Layout::kRowMajor || shape.size() < 2) {
    std::copy_n(row_major, element_count(shape), to);
  } else {
    pair_layouts(shape, [&](int64_t ours, int64_t theirs) { to[theirs] = row_major[ours]; });
  }
}

int64_t total_size(std::span<const Variable> variables) {
  int64_t total = 0;
  for (const Variable& variable : variables) total += element_count(variable.shape);
  return checked_count(static_cast<double>(total), "the latents together");
}

std::pair<std::string, std::string> element_at(std::span<const Variable> variables, int64_t position) {
  for (const Variable& variable : variables) {
    const int64_t size = element_count(variable.shape);
    if (position < size) return {variable.name, element_text(variable.name, variable.shape, position)};
    position -= size;
  }
  return {};
}

Indices columns_among(std::span<const Variable> part, std::span<const Variable> whole) {
  std::unordered_map<std::string_view, std::pair<const Shape*, int64_t>> places;
  int64_t first = 0;
  for (const auto& [name, shape] : whole) {
    places[name] = {&shape, first};
    first += element_count(shape);
  }
  Indices columns;
  for (const auto& [name, shape] : part) {
    const auto found = places.find(name);
    if (found == places.end()) {
      refuse(Status::kStructureError, "unknown_name", name, "'{}' is not among {}", name, variables_text(whole));
    }
    const auto [known_shape, start] = found->second;
    if (*known_shape != shape) {
      refuse(Status::kStructureError, "shape", name, "'{}' has two shapes, {} and {}", name, shape_text(*known_shape),
             shape_text(shape));
    }
    const Indices own = iota(element_count(shape), start);
    columns.insert(columns.end(), own.begin(), own.end());
  }
  return columns;
}

std::vector<double> ravel(std::span<const Variable> variables, const Values& values) {
  std::vector<double> numbers;
  for (const auto& [name, shape] : variables) {
    const auto found = values.find(name);
    if (found == values.end()) refuse(Status::kGraphError, "missing_value", name, "no value is given for '{}'", name);
    const Array& value = found->second;
    if (value.shape() != shape) {
      refuse(Status::kGraphError, "shape", name, "the value of '{}' has shape {}, not {}", name,
             shape_text(value.shape()), shape_text(shape));
    }
    numbers.insert(numbers.end(), value.begin(), value.end());
  }
  return numbers;
}

Values unravel(std::span<const Variable> variables, const double* numbers) {
  Values values;
  for (const auto& [name, shape] : variables) {
    const int64_t size = element_count(shape);
    values.emplace(name, Array(shape, std::span(numbers, size)));
    numbers += size;
  }
  return values;
}

}  // namespace bsm
