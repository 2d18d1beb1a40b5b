// The families whose draw is a vector, a chain or a matrix.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "expr/build.h"
#include "expr/operations.h"
#include "graph/family.h"
#include "graph/supports.h"
#include "linalg/dense.h"

namespace bsm {
namespace {

using enum Domain;
using Draw = const DrawCall&;

Expr with_axis(Expr a) { return reshape(a, joined(a.shape(), {1})); }

void add_whitened_rows(Density& density, Expr lower) {
  const Shape& shape = density.value.shape();
  const auto masked = [&](Expr a) { return broadcast(density.present ? where(density.present, a, 0) : a, shape); };
  const Expr location = masked(density.arguments[0]);
  const Expr subject = masked(density.value);
  const Expr constant = -kHalfLogTwoPi * (density.present ? density.present : density.pool().number(1));
  density.gaussian.push_back({whiten(lower, location - subject), density.pool().number(1),
                              broadcast(constant - log(diagonal(lower)), shape), location, subject,
                              broadcast(diagonal(lower), shape), lower});
}

// A masked element becomes an independent standard normal at zero, whose constant is left out.
void add_covariance_rows(Density& density, Expr covariance) {
  if (const Expr present = density.present) {
    const Expr pairs = both(with_axis(present),
                            reshape(present, joined(without_last(present.shape(), 1), {1, present.shape().back()})));
    covariance = where(pairs, covariance, identity(density.pool(), present.shape().back()));
  }
  const Expr lower = cholesky(covariance);
  density.requirements.emplace_back(less(0, diagonal(lower)), "the covariance must be symmetric and positive definite");
  add_whitened_rows(density, lower);
}

void multi_normal(Density& density) { add_covariance_rows(density, density.arguments[1]); }

void multi_normal_cholesky(Density& density) {
  const Expr lower = density.arguments[1];
  const auto if_present = [&](Expr present, Expr valid) { return density.present ? where(present, valid, 1) : valid; };
  const Expr present = density.present ? density.present : lower;
  density.requirements.emplace_back(
      if_present(with_axis(present), equal(times(above_diagonal(density.pool(), lower.shape().back()), lower), 0)),
      "the factor 'lower' must be zero above its diagonal");
  density.requirements.emplace_back(if_present(present, less(0, diagonal(lower))),
                                    "the factor 'lower' must have a positive diagonal");
  if (density.present) return add_covariance_rows(density, matmul(lower, transpose_last(lower)));
  add_whitened_rows(density, lower);
}

void draw_with_factor(Draw d, const double* lower) {
  const int64_t size = std::ssize(d.out);
  std::ranges::generate(d.out, [&] { return d.random.normal(); });
  for (int64_t i = size - 1; i >= 0; --i) {
    d.out[i] = std::inner_product(lower + i * size, lower + i * size + i + 1, d.out.begin(), d.arguments[0][i]);
  }
}

void draw_multi_normal(Draw d) {
  std::vector<double> lower(d.arguments[1].begin(), d.arguments[1].end());
  if (!cholesky(lower.data(), std::ssize(d.out))) std::ranges::fill(lower, kNaN);
  draw_with_factor(d, lower.data());
}

void ar1(Density& density) {
  const Expr x = density.value;
  const int64_t steps = x.shape().back();
  add_normal_rows(density, slice_last(x, 0, 1), with_axis(density.arguments[0]), with_axis(density.arguments[1]));
  add_normal_rows(density, slice_last(x, 1, steps), density.arguments[2] * slice_last(x, 0, steps - 1),
                  density.arguments[3]);
}

void draw_ar1(Draw d) {
  d.out[0] = d[0] + d[1] * d.random.normal();
  for (size_t t = 1; t < d.out.size(); ++t)
    d.out[t] = d.arguments[2][t - 1] * d.out[t - 1] + d.arguments[3][t - 1] * d.random.normal();
}

void markov(Density& density) {
  const Expr x = density.value;
  const int64_t steps = x.shape().back();
  const Expr first = reshape(slice_last(x, 0, 1), without_last(x.shape(), 1));
  density.terms.push_back(choose(log(density.arguments[0]), {first}));
  density.terms.push_back(choose(log(density.arguments[1]), {slice_last(x, 0, steps - 1), slice_last(x, 1, steps)}));
}

void draw_markov(Draw d) {
  const int64_t states = std::ssize(d.arguments[0]);
  const int64_t step = std::ssize(d.arguments[1]) == states * states ? 0 : states * states;
  int64_t state = 0;
  for (int64_t t = 0; t < std::ssize(d.out); ++t) {
    state =
        d.random.category(t == 0 ? d.arguments[0].data() : &d.arguments[1][(t - 1) * step + state * states], states);
    d.out[t] = static_cast<double>(state);
  }
}

void dirichlet(Density& density) {
  const Expr concentration = density.arguments[0];
  const Expr normaliser = lgamma(sum_last(concentration)) - sum_last(lgamma(concentration));
  density.terms.push_back(sum_last(times(concentration - 1, log(density.value))) + normaliser);
}

void draw_dirichlet(Draw d) {
  std::ranges::transform(d.arguments[0], d.out.begin(),
                         [&](double concentration) { return d.random.gamma(concentration); });
  const double total = std::accumulate(d.out.begin(), d.out.end(), 0.0);
  for (double& share : d.out) share /= total;
}

// Row i of the factor is a point in the unit ball of i dimensions, with density in proportion to its last entry to the
// power 2 (b - 1), where b = eta + (D - 1 - i) / 2. The ball's integral is pi^(i/2) Gamma(b) / Gamma(b + i/2).
void lkj_cholesky(Density& density) {
  const int64_t size = density.value.shape().back();
  const Expr row = cumsum(filled(density.pool(), {size - 1}, 1));
  const Expr b = with_axis(density.arguments[0]) + (static_cast<double>(size - 1) - row) / 2;
  const Expr log_integral = row * (std::log(std::numbers::pi) / 2) + lgamma(b) - lgamma(b + row / 2);
  density.terms.push_back(sum_last(2 * (b - 1) * log(slice_last(diagonal(density.value), 1, size)) - log_integral));
}

void draw_lkj_cholesky(Draw d) {
  const auto size = std::llround(std::sqrt(static_cast<double>(d.out.size())));
  std::ranges::fill(d.out, 0);
  for (int64_t i = 0; i < size; ++i) {
    const std::span<double> row = d.out.subspan(i * size, i + 1);
    std::ranges::generate(row, [&] { return d.random.normal(); });
    row[i] = std::sqrt(2 * d.random.gamma(d[0] + static_cast<double>(size - 1 - i) / 2));
    const double length = norm(row.data(), i + 1, 1);
    for (double& entry : row) entry /= length;
  }
}

std::vector<Family> make_families() {
  const Parameter loc{"loc", kReal, Axes::kVector};
  return {
      {"multi_normal",
       {loc, {"covariance", kReal, Axes::kMatrix}},
       Support::kReal,
       multi_normal,
       draw_multi_normal,
       1,
       nullptr,
       true},
      {"multi_normal_cholesky",
       {loc, {"lower", kReal, Axes::kMatrix}},
       Support::kReal,
       multi_normal_cholesky,
       [](Draw d) { draw_with_factor(d, d.arguments[1].data()); },
       1,
       nullptr,
       true},
      {"ar1",
       {{"loc0"}, {"scale0", kPositive}, {"coefficient", kReal, Axes::kSteps}, {"scale", kPositive, Axes::kSteps}},
       Support::kReal,
       ar1,
       draw_ar1,
       1},
      {"markov",
       {{"start", kSimplex, Axes::kStates}, {"transition", kSimplex, Axes::kTransitions}},
       Support::kStates,
       markov,
       draw_markov,
       1,
       [](const Exprs& arguments) {
         return arguments[0].pool->number(static_cast<double>(arguments[0].shape().back()));
       }},
      {"dirichlet", {{"concentration", kPositive, Axes::kVector}}, Support::kSimplex, dirichlet, draw_dirichlet, 1},
      {"lkj_cholesky", {{"eta", kPositive}}, Support::kCorrelationFactor, lkj_cholesky, draw_lkj_cholesky, 2},
  };
}

}  // namespace

std::span<const Family> array_families() {
  static const std::vector<Family> families = make_families();
  return families;
}

}  // namespace bsm
