#include "sqrtinfo/algebra.h"

#include <cmath>
#include <set>

#include "linalg/inverse.h"
#include "sqrtinfo/stack.h"
#include "support/error.h"

namespace bsm {
namespace {

// The term in triangular form with its latents in this order.
Stack reordered(const Term& term, std::span<const Variable> order) {
  const Indices columns = columns_among(term.latents, order);
  std::vector<double> norms(term.width());
  for (int64_t j = 0; j < term.width(); ++j) norms[columns[j]] = term.column_norms[j];
  Stack stack(std::move(norms), term.rows());
  stack.add(term, columns);
  stack.finish();
  return stack;
}

}  // namespace

Term combine(const Term& first, const Term& second) {
  std::vector<Variable> latents = first.latents;
  Indices columns;
  if (second.latents == latents) {
    columns = iota(second.width());
  } else {
    std::set<std::string_view> known;
    for (const Variable& latent : first.latents) known.insert(latent.name);
    for (const Variable& latent : second.latents) {
      if (!known.contains(latent.name)) latents.push_back(latent);
    }
    columns = columns_among(second.latents, latents);
  }
  std::vector<double> norms = first.column_norms;
  norms.resize(total_size(latents));
  for (int64_t j = 0; j < second.width(); ++j)
    norms[columns[j]] = std::hypot(norms[columns[j]], second.column_norms[j]);
  Stack stack(std::move(norms), first.rows() + second.rows());
  stack.add(first, iota(first.width()));
  stack.add(second, columns);
  stack.finish();
  return stack.remainder(0, std::move(latents));
}

Term marginalise(const Term& term, const Names& block) {
  std::set<std::string_view> wanted;
  for (const std::string& name : block) {
    if (!wanted.insert(name).second)
      refuse(Status::kStructureError, "repeated_name", name, "'{}' is named twice", name);
  }
  std::vector<Variable> order;
  std::vector<Variable> kept;
  for (const Variable& latent : term.latents) (wanted.erase(latent.name) > 0 ? order : kept).push_back(latent);
  if (!wanted.empty()) {
    refuse(Status::kStructureError, "unknown_name", *wanted.begin(), "'{}' is not among the term's latents ({})",
           *wanted.begin(), variables_text(term.latents));
  }
  const int64_t count = total_size(order);
  order.insert(order.end(), kept.begin(), kept.end());
  const Stack stack = reordered(term, order);
  stack.require_constrained(count, order);
  return stack.remainder(count, std::move(kept));
}

std::vector<double> mean(const Term& term) {
  Stack stack = reordered(term, term.latents);
  stack.require_constrained(term.width(), term.latents);
  const Triangle& triangle = stack.finish();
  std::vector<double> mode(term.width() + kMaxLanes);
  for (int64_t j = 0; j < term.width(); ++j) mode[j] = triangle.row(j)[term.width()];
  back_substitute(triangle, term.width(), mode.data());
  mode.resize(term.width());
  for (int64_t j = 0; j < term.width(); ++j) mode[j] *= stack.scale(j);
  return mode;
}

Array covariance(const Term& term) {
  const int64_t width = term.width();
  Stack stack = reordered(term, term.latents);
  stack.require_constrained(width, term.latents);
  Inverse inverse(width);
  inverse.compute(stack.finish());
  Buffer upper(round_up(width, kMaxLanes) * inverse.stride());
  inverse.covariance(upper.data());
  Buffer result(element_count({width, width}));
  for (int64_t i = 0; i < width; ++i) {
    for (int64_t j = i; j < width; ++j) {
      result[i * width + j] = result[j * width + i] = upper[i * inverse.stride() + j] * stack.scale(i) * stack.scale(j);
    }
  }
  return {{width, width}, std::move(result)};
}

}  // namespace bsm
