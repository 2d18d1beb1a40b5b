// The families whose draw is one number.
#include <cmath>
#include <numbers>

#include "expr/build.h"
#include "expr/operations.h"
#include "graph/family.h"
#include "support/text.h"

namespace bsm {
namespace {

using enum Domain;
using std::numbers::ln2;
using std::numbers::pi;
using Draw = const DrawCall&;

constexpr double kLogPi = 1.14472988584940017414342735135;

template <Expr (*kFormula)(Expr)>
void of_value(Density& density) {
  density.terms.push_back(kFormula(density.value));
}
template <Expr (*kFormula)(Expr, Expr)>
void of_one(Density& density) {
  density.terms.push_back(kFormula(density.value, density.arguments[0]));
}
template <Expr (*kFormula)(Expr, Expr, Expr)>
void of_two(Density& density) {
  density.terms.push_back(kFormula(density.value, density.arguments[0], density.arguments[1]));
}

Expr flat(Expr x) { return filled(*x.pool, x.shape(), 0); }
Expr gaussian(Expr residual, Expr scale) { return -0.5 * square(residual / scale) - (log(scale) + kHalfLogTwoPi); }
Expr cauchy(Expr x, Expr loc, Expr scale) { return -log1p(square((x - loc) / scale)) - (log(scale) + kLogPi); }
Expr lognormal(Expr x, Expr log_loc, Expr scale) { return gaussian(log(x) - log_loc, scale) - log(x); }
Expr half_normal(Expr x, Expr scale) { return gaussian(x, scale) + ln2; }
Expr half_cauchy(Expr x, Expr scale) { return cauchy(x, x.pool->number(0), scale) + ln2; }
Expr exponential(Expr x, Expr rate) { return log(rate) - rate * x; }
Expr gamma(Expr x, Expr shape, Expr rate) {
  return (shape - 1) * log(x) - rate * x + (shape * log(rate) - lgamma(shape));
}
Expr inv_gamma(Expr x, Expr shape, Expr scale) {
  return (shape * log(scale) - lgamma(shape)) - (shape + 1) * log(x) - scale / x;
}

Expr beta(Expr x, Expr a, Expr b) {
  return times(a - 1, log(x)) + times(b - 1, log1p(-x)) + (lgamma(a + b) - lgamma(a) - lgamma(b));
}

Expr von_mises(Expr x, Expr loc, Expr concentration) {
  return -2 * concentration * square(map(Fn::kSin, {(x - loc) * 0.5})) -
         (map(Fn::kLogScaledI0, {concentration}) + 2 * kHalfLogTwoPi);
}

Expr bernoulli(Expr x, Expr p) { return where(x, log(p), log1p(-p)); }

Expr binomial(Expr x, Expr n, Expr p) {
  const Expr ways = lgamma(n + 1) - lgamma(x + 1) - lgamma(n - x + 1);
  // where() keeps 0 * log(0) out of the gradient as well as the value.
  const Expr chance = where(x, x * log(p), 0) + where(n - x, (n - x) * log1p(-p), 0);
  return where(at_most(x, n), ways + chance, -kInfinity);
}

Expr categorical(Expr x, Expr probabilities) {
  if (const auto rows = chosen_rows(probabilities)) return ChosenRows{log(rows->table), rows->indices}.entries(x);
  return choose(log(probabilities), {x});
}

Expr poisson(Expr x, Expr rate) { return times(x, log(rate)) - rate - lgamma(x + 1); }

void normal(Density& density) { add_normal_rows(density, density.value, density.arguments[0], density.arguments[1]); }

void student_t(Density& density) {
  const Expr df = density.arguments[0];
  const Expr scale = density.arguments[2];
  const Expr half = (df + 1) * 0.5;
  // For large df the two log gammas cancel, so their difference comes from its expansion.
  const Expr normaliser = where(less(df, 2000), lgamma(half) - lgamma(df * 0.5) - 0.5 * (log(df) + kLogPi),
                                (1 / (24 * square(df)) - 0.25) / df - kHalfLogTwoPi);
  const Expr z = (density.value - density.arguments[1]) / scale;
  density.terms.push_back((normaliser - log(scale)) - half * log1p(square(z) / df));
}

void uniform(Density& density) {
  const Expr width = density.arguments[1] - density.arguments[0];
  density.requirements.emplace_back(less(0, width), "the low bound of uniform must lie below the high one");
  density.terms.push_back(broadcast(-log(width), density.value.shape()));
}

double standard_cauchy(Random& random) { return std::tan(pi * (random.uniform() - 0.5)); }

// Rejection from a wrapped Cauchy (Best and Fisher 1979), or the limiting form at either extreme.
double centred_von_mises(Random& random, double concentration) {
  if (!(concentration < 1e6)) return random.normal() / std::sqrt(concentration);
  if (concentration < 1e-6) return pi * (2 * random.uniform() - 1);
  const double root = 1 + std::sqrt(1 + 4 * concentration * concentration);
  const double rho = (root - std::sqrt(2 * root)) / (2 * concentration);
  const double ridge = (1 + rho * rho) / (2 * rho);
  while (true) {
    const double z = std::cos(pi * random.uniform());
    const double cosine = (1 + ridge * z) / (ridge + z);
    const double gap = concentration * (ridge - cosine);
    if (std::log(gap / random.uniform()) + 1 >= gap) return std::copysign(std::acos(cosine), random.uniform() - 0.5);
  }
}

std::vector<Family> make_families() {
  const Parameter loc{"loc"};
  const Parameter scale{"scale", kPositive};
  const Parameter shape{"shape", kPositive};
  const Parameter rate{"rate", kPositive};
  const Parameter chance{"p", kProbability};
  return {
      {"normal", {loc, scale}, Support::kReal, normal, [](Draw d) { d.out[0] = d[0] + d[1] * d.random.normal(); }},
      {"student_t",
       {{"df", kPositive}, loc, scale},
       Support::kReal,
       student_t,
       [](Draw d) {
         d.out[0] = d.random.normal();
         d.out[0] = d[1] + d[2] * d.out[0] / std::sqrt(2 * d.random.gamma(d[0] / 2) / d[0]);
       }},
      {"cauchy",
       {loc, scale},
       Support::kReal,
       of_two<cauchy>,
       [](Draw d) { d.out[0] = d[0] + d[1] * standard_cauchy(d.random); }},
      {"flat", {}, Support::kReal, of_value<flat>, nullptr},
      {"lognormal",
       {{"log_loc"}, scale},
       Support::kPositive,
       of_two<lognormal>,
       [](Draw d) { d.out[0] = std::exp(d[0] + d[1] * d.random.normal()); }},
      {"half_normal",
       {scale},
       Support::kNonNegative,
       of_one<half_normal>,
       [](Draw d) { d.out[0] = d[0] * std::abs(d.random.normal()); }},
      {"half_cauchy",
       {scale},
       Support::kNonNegative,
       of_one<half_cauchy>,
       [](Draw d) { d.out[0] = d[0] * std::abs(standard_cauchy(d.random)); }},
      {"exponential",
       {rate},
       Support::kNonNegative,
       of_one<exponential>,
       [](Draw d) { d.out[0] = -std::log(d.random.uniform()) / d[0]; }},
      {"gamma",
       {shape, rate},
       Support::kPositive,
       of_two<gamma>,
       [](Draw d) { d.out[0] = d.random.gamma(d[0]) / d[1]; }},
      {"inv_gamma",
       {shape, scale},
       Support::kPositive,
       of_two<inv_gamma>,
       [](Draw d) { d.out[0] = d[1] / d.random.gamma(d[0]); }},
      {"half_flat", {}, Support::kNonNegative, of_value<flat>, nullptr},
      {"uniform",
       {{"low"}, {"high"}},
       Support::kBetweenArguments,
       uniform,
       [](Draw d) { d.out[0] = d[0] + (d[1] - d[0]) * d.random.uniform(); }},
      {"beta",
       {{"a", kPositive}, {"b", kPositive}},
       Support::kUnitInterval,
       of_two<beta>,
       [](Draw d) {
         const double first = d.random.gamma(d[0]);
         d.out[0] = first / (first + d.random.gamma(d[1]));
       }},
      {"von_mises",
       {loc, {"concentration", kNonNegative}},
       Support::kAngle,
       of_two<von_mises>,
       [](Draw d) { d.out[0] = std::remainder(d[0] + centred_von_mises(d.random, d[1]), 2 * pi); }},
      {"bernoulli",
       {chance},
       Support::kStates,
       of_one<bernoulli>,
       [](Draw d) { d.out[0] = d.random.binomial(1, d[0]); },
       0,
       [](const Exprs& arguments) { return arguments[0].pool->number(2); }},
      {"binomial",
       {{"n", kCount}, chance},
       Support::kStates,
       of_two<binomial>,
       [](Draw d) { d.out[0] = d.random.binomial(d[0], d[1]); },
       0,
       [](const Exprs& arguments) { return arguments[0] + 1; }},
      {"categorical",
       {{"probabilities", kSimplex, Axes::kStates}},
       Support::kStates,
       of_one<categorical>,
       [](Draw d) {
         d.out[0] = static_cast<double>(d.random.category(d.arguments[0].data(), std::ssize(d.arguments[0])));
       },
       0,
       [](const Exprs& arguments) {
         return arguments[0].pool->number(static_cast<double>(arguments[0].shape().back()));
       }},
      {"poisson",
       {{"rate", kNonNegative}},
       Support::kCounts,
       of_one<poisson>,
       [](Draw d) { d.out[0] = d.random.poisson(d[0]); }},
  };
}

}  // namespace

void add_normal_rows(Density& density, Expr subject, Expr location, Expr scale) {
  const Shape& shape = subject.shape();
  density.gaussian.push_back({location - subject, 1 / scale, broadcast(-kHalfLogTwoPi - log(scale), shape),
                              broadcast(location, shape), subject, broadcast(scale, shape), scale});
}

std::span<const Family> scalar_families() {
  static const std::vector<Family> families = make_families();
  return families;
}

const Family& find_family(std::string_view name) {
  const std::string wanted = folded(name);
  Names known;
  for (const auto families : {scalar_families(), array_families()}) {
    for (const Family& family : families) {
      if (folded(family.name) == wanted) return family;
      known.emplace_back(family.name);
    }
  }
  refuse(Status::kGraphError, "unknown_family", "", "there is no family '{}'{}", name, suggestion(name, known));
}

}  // namespace bsm
