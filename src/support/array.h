// Storage for numbers: a padded buffer, an immutable shared array, and a set of named arrays.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "support/numbers.h"
#include "support/shape.h"

namespace bsm {

// Zeroed, aligned doubles. A whole vector may be read or written from any element, so kernels need no scalar tail.
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(int64_t size);

  double* data() { return data_.get(); }
  const double* data() const { return data_.get(); }
  int64_t size() const { return size_; }
  double& operator[](int64_t index) { return data_.get()[index]; }
  double operator[](int64_t index) const { return data_.get()[index]; }

 private:
  struct Release {
    void operator()(double* data) const;
  };
  std::unique_ptr<double, Release> data_;
  int64_t size_ = 0;
};

// Row-major, and padded like a Buffer. Copies share the numbers.
class Array {
 public:
  Array() = default;
  Array(Shape shape, Buffer numbers);
  Array(Shape shape, std::span<const double> numbers);

  const Shape& shape() const { return shape_; }
  int64_t size() const { return size_; }
  const double* data() const { return data_.get(); }
  const double* begin() const { return data(); }
  const double* end() const { return data() + size_; }
  double operator[](int64_t index) const { return data()[index]; }
  Array view(Shape shape, int64_t offset = 0) const;

 private:
  Shape shape_;
  int64_t size_ = 0;
  std::shared_ptr<const double> data_;
};

using Values = std::map<std::string, Array, std::less<>>;

enum class Layout : int32_t { kRowMajor, kColumnMajor };

void read_layout(const double* from, Layout layout, const Shape& shape, double* row_major);
void write_layout(const double* row_major, const Shape& shape, Layout layout, double* to);

// A name and its shape: a latent, as a term or a point knows it.
struct Variable {
  std::string name;
  Shape shape;
  bool operator==(const Variable&) const = default;
};

int64_t total_size(std::span<const Variable> variables);
// The element that `position` stands for once the variables are laid end to end: its variable, and "u[3]".
std::pair<std::string, std::string> element_at(std::span<const Variable> variables, int64_t position);
// The columns that `part`'s latents have among `whole`'s. An unknown name or another shape is a StructureError.
Indices columns_among(std::span<const Variable> part, std::span<const Variable> whole);
// Lays the variables' values end to end. A missing value or a wrong shape is a GraphError.
std::vector<double> ravel(std::span<const Variable> variables, const Values& values);
Values unravel(std::span<const Variable> variables, const double* numbers);

}  // namespace bsm
