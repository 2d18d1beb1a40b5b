#include "sqrtinfo/accumulator.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "linalg/dense.h"
#include "sqrtinfo/stack.h"
#include "support/error.h"

namespace bsm {
namespace {

// The running factor is not rescaled, so its squares must stay in range.
constexpr double kLargestEntry = 1e140;

[[noreturn]] void refuse_range(std::span<const Variable> latents, int64_t column, double size) {
  const auto [name, element] = element_at(latents, column);
  refuse(Status::kStructureError, std::isfinite(size) ? "out_of_range" : "not_finite", name,
         "the {} has entries of size {}; an accumulator takes columns from 1e-140 to 1e140",
         name.empty() ? "target" : "column of " + element, size);
}

}  // namespace

Accumulator::Accumulator(std::vector<Variable> latents)
    : latents_(make_term(std::move(latents), {}, {}, 0).latents),
      triangle_(total_size(latents_)),
      squares_(width()),
      largest_(width()),
      incoming_(width() + 1) {
  columns_.reserve(width());
}

void Accumulator::find_columns(const Term& term) {
  columns_.clear();
  // Terms usually name their latents in our order, so each search starts where the last one ended.
  size_t at = 0;
  int64_t first = 0;
  for (const Variable& latent : term.latents) {
    for (size_t tried = 0; tried == latents_.size() || latents_[at] != latent; ++tried) {
      if (tried == latents_.size()) columns_among(term.latents, latents_);
      first += element_count(latents_[at].shape);
      if (++at == latents_.size()) at = first = 0;
    }
    for (int64_t i = 0, count = element_count(latent.shape); i < count; ++i)
      columns_.push_back(static_cast<int32_t>(first + i));
  }
}

void Accumulator::add_offset(double offset) {
  const double total = offset_ + offset;
  if (std::isfinite(total))
    offset_lost_ += std::abs(offset_) > std::abs(offset) ? (offset_ - total) + offset : (offset - total) + offset_;
  offset_ = total;
}

void Accumulator::add(const Term& term) {
  find_columns(term);
  for (int64_t j = 0; j < term.width(); ++j) {
    if (term.column_norms[j] > kLargestEntry) refuse_range(latents_, columns_[j], term.column_norms[j]);
  }
  for (int64_t j = 0; j < term.width(); ++j) {
    squares_[columns_[j]] += term.column_norms[j] * term.column_norms[j];
    largest_[columns_[j]] = std::max(largest_[columns_[j]], term.column_norms[j]);
  }
  add_term_rows(triangle_, term, columns_, {});
  add_offset(term.offset);
}

void Accumulator::add_rows(int64_t rows, const double* factor, Layout layout, const double* target, double offset) {
  if (!(offset < kInfinity)) refuse(Status::kStructureError, "not_finite", "", "the offset is {}", offset);
  const int64_t columns = width();
  // A sum of sizes lets no NaN by.
  const auto absolute_sum = [rows](const double* column) {
    return std::transform_reduce(column, column + rows, 0.0, std::plus(), [](double entry) { return std::abs(entry); });
  };
  if (layout == Layout::kRowMajor) {
    std::ranges::fill(incoming_, 0);
    for (int64_t row = 0; row < rows; ++row) {
      for (int64_t j = 0; j < columns; ++j) incoming_[j] += std::abs(factor[row * columns + j]);
    }
  } else {
    for (int64_t j = 0; j < columns; ++j) incoming_[j] = absolute_sum(factor + j * rows);
  }
  incoming_[columns] = absolute_sum(target);
  for (int64_t j = 0; j <= columns; ++j) {
    if (!(incoming_[j] <= kLargestEntry)) refuse_range(latents_, j, incoming_[j]);
  }
  for (int64_t j = 0; j < columns; ++j) largest_[j] = std::max(largest_[j], incoming_[j]);
  triangle_.add_rows(rows, factor, layout, target);
  add_offset(offset);
}

Term Accumulator::term() {
  triangle_.flush();
  std::vector<double> norms(width());
  for (int64_t j = 0; j < width(); ++j) {
    if (largest_[j] > 0 && largest_[j] < 1 / kLargestEntry) refuse_range(latents_, j, largest_[j]);
    norms[j] = std::max(std::sqrt(squares_[j]), norm(triangle_.row(0) + j, j + 1, triangle_.stride()));
  }
  return trailing_term(triangle_, 0, latents_, offset_ + offset_lost_, norms);
}

}  // namespace bsm
