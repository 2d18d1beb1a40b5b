#include "sqrtinfo/stack.h"

#include <algorithm>
#include <cmath>

#include "support/error.h"

namespace bsm {
namespace {

constexpr int kOrdinaryExponent = 200;

bool is_upper_triangular(const Term& term) {
  for (int64_t row = 1; row < term.rows(); ++row) {
    const double* entries = term.factor.data() + row * term.width();
    if (std::any_of(entries, entries + std::min(row, term.width()), [](double entry) { return entry != 0; }))
      return false;
  }
  return true;
}

}  // namespace

void add_term_rows(Triangle& triangle, const Term& term, std::span<const int32_t> columns,
                   std::span<const double> scales) {
  if (scales.empty() && is_run(columns)) {
    triangle.add({.matrix = term.factor.data(),
                  .rows = term.rows(),
                  .width = term.width(),
                  .first_column = columns.empty() ? 0 : columns[0],
                  .targets = term.target.data(),
                  .triangular = is_upper_triangular(term)});
    return;
  }
  for (int64_t row = 0; row < term.rows(); ++row) {
    const double* entries = term.factor.data() + row * term.width();
    int64_t lead = triangle.width();
    for (int64_t j = 0; j < term.width(); ++j) {
      if (entries[j] != 0) lead = std::min<int64_t>(lead, columns[j]);
    }
    double* to = triangle.add_row(lead);
    for (int64_t j = 0; j < term.width(); ++j) to[columns[j]] = entries[j] * (scales.empty() ? 1 : scales[columns[j]]);
    to[triangle.width()] = term.target[row];
  }
}

Term trailing_term(const Triangle& triangle, int64_t first, std::vector<Variable> latents, double offset,
                   std::span<const double> column_norms, std::span<const double> scales) {
  const int64_t width = triangle.width() - first;
  Buffer factor(element_count({width, width}));
  Buffer target(width);
  offset -= triangle.corner() * triangle.corner() / 2;
  double checksum = std::isnan(offset) ? offset : 0;
  for (int64_t row = 0; row < width; ++row) {
    const double* from = triangle.row(first + row) + first;
    const double sign = from[row] < 0 ? -1 : 1;
    double* to = factor.data() + row * width;
    for (int64_t column = row; column < width; ++column) to[column] = sign * from[column];
    for (int64_t column = row; column < width && !scales.empty(); ++column) to[column] /= scales[first + column];
    target[row] = sign * from[width];
    checksum += 0 * to[row] + 0 * target[row];
  }
  if (std::isnan(checksum)) refuse(Status::kStructureError, "not_finite", "", "the triangular factor is not finite");
  return {std::move(latents),
          Array({width, width}, std::move(factor)),
          Array({width}, std::move(target)),
          offset,
          {column_norms.begin(), column_norms.end()}};
}

Stack::Stack(std::vector<double> column_norms, int64_t rows)
    : norms_(std::move(column_norms)), triangle_(std::ssize(norms_), rows) {
  for (size_t column = 0; column < norms_.size(); ++column) {
    const int exponent = std::isnormal(norms_[column]) ? std::ilogb(norms_[column]) : 0;
    if (std::abs(exponent) < kOrdinaryExponent) continue;
    scales_.resize(norms_.size(), 1);
    scales_[column] = std::ldexp(1, -exponent);
  }
}

void Stack::add(const Term& term, std::span<const int32_t> columns) {
  add_term_rows(triangle_, term, columns, scales_);
  offset_ += term.offset;
}

Triangle& Stack::finish() {
  triangle_.flush();
  return triangle_;
}

double Stack::pivot(int64_t column) const { return std::abs(triangle_.row(column)[column]) / scale(column); }

void Stack::require_constrained(int64_t count, std::span<const Variable> order) const {
  for (int64_t column = 0; column < count; ++column) {
    if (pivot_stands(pivot(column), norms_[column])) continue;
    const auto [name, element] = element_at(order, column);
    refuse(Status::kStructureError, "unconstrained", name, "nothing constrains {}, so the integral over it diverges",
           element);
  }
}

Term Stack::remainder(int64_t count, std::vector<Variable> latents) const {
  double offset = offset_;
  for (int64_t column = 0; column < count; ++column) offset += kHalfLogTwoPi - std::log(pivot(column));
  return trailing_term(triangle_, count, std::move(latents), offset, std::span(norms_).subspan(count), scales_);
}

}  // namespace bsm
