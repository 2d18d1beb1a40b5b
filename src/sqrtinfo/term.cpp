#include "sqrtinfo/term.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "linalg/dense.h"
#include "support/error.h"

namespace bsm {
namespace {

void require_finite(const Array& array, std::string_view what) {
  const double* bad = std::ranges::find_if(array, [](double value) { return !std::isfinite(value); });
  if (bad == array.end()) return;
  refuse(Status::kStructureError, "not_finite", "", "{} is {}", element_text(what, array.shape(), bad - array.begin()),
         *bad);
}

}  // namespace

Term make_term(std::vector<Variable> latents, Array factor, Array target, double offset) {
  std::set<std::string_view> seen;
  for (const auto& [name, shape] : latents) {
    if (!seen.insert(name).second) refuse(Status::kStructureError, "repeated_name", name, "'{}' is named twice", name);
  }
  require_finite(factor, "factor");
  require_finite(target, "target");
  if (!(offset < kInfinity)) refuse(Status::kStructureError, "not_finite", "", "the offset is {}", offset);
  std::vector<double> norms(total_size(latents));
  for (int64_t column = 0; column < std::ssize(norms) && target.size() > 0; ++column) {
    norms[column] = norm(factor.data() + column, target.size(), std::ssize(norms));
  }
  return {std::move(latents), std::move(factor), std::move(target), offset, std::move(norms)};
}

Term null_term(std::vector<Variable> latents) {
  const int64_t width = total_size(latents);
  const Shape square{width, width};
  return make_term(std::move(latents), Array(square, Buffer(element_count(square))), Array({width}, Buffer(width)), 0);
}

double log_prob(const Term& term, std::span<const double> point) {
  for (int64_t column = 0; column < term.width(); ++column) {
    if (std::isfinite(point[column])) continue;
    const auto [name, element] = element_at(term.latents, column);
    refuse(Status::kDomainError, "not_finite", name, "{} is {}", element, point[column]);
  }
  std::vector<double> residual(term.target.begin(), term.target.end());
  multiply({term.factor.data()}, {point.data()}, term.rows(), term.width(), 1, -1, residual.data());
  const double length = norm(residual.data(), term.rows(), 1);
  if (std::isnan(length)) refuse(Status::kDomainError, "not_finite", "", "the residual overflows at this point");
  return term.offset - length * length / 2;
}

Array information(const Term& term) {
  const Shape square{term.width(), term.width()};
  Buffer product(element_count(square));
  multiply({term.factor.data(), Form::kTransposed}, {term.factor.data()}, term.width(), term.rows(), term.width(), 0,
           product.data());
  return {square, std::move(product)};
}

bool pivots_are_finite(std::span<const double> pivots) {
  return std::ranges::all_of(pivots, [](double pivot) { return std::isfinite(pivot); });
}

bool pivots_constrain_block(std::span<const double> pivots, int64_t block) {
  if (block == 0) return true;
  if (!pivots_are_finite(pivots)) return false;
  const double largest = std::ranges::max(pivots);
  return std::ranges::all_of(pivots.first(block), [&](double pivot) { return pivot_stands(pivot, largest); });
}

}  // namespace bsm
