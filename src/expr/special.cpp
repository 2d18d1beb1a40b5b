#include "expr/special.h"

#include <bit>
#include <boost/math/special_functions/bessel.hpp>
#include <boost/math/special_functions/digamma.hpp>
#include <cmath>

#include "support/numbers.h"

namespace bsm {
namespace {

namespace policies = boost::math::policies;
using Quiet =
    policies::policy<policies::domain_error<policies::ignore_error>, policies::pole_error<policies::ignore_error>,
                     policies::overflow_error<policies::ignore_error>, policies::rounding_error<policies::ignore_error>,
                     policies::evaluation_error<policies::ignore_error>, policies::promote_double<false>>;

// I0 overflows near 713. From here on, its expansion in 1/x is exact to the last digit.
constexpr double kLargeArgument = 500;

// sqrt(2 pi x) exp(-x) I(order, x)
double bessel_expansion(double order, double x) {
  double term = 1;
  double sum = 1;
  for (int k = 1; k <= 8; ++k) {
    term *= ((2 * k - 1) * (2 * k - 1) - 4 * order * order) / (8 * k * x);
    sum += term;
  }
  return sum;
}

}  // namespace

double log_gamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

double digamma(double x) { return std::isfinite(x) ? boost::math::digamma(x, Quiet()) : kNaN; }

double log_scaled_i0(double x) {
  if (!(x >= 0)) return kNaN;
  if (x < kLargeArgument) return std::log(boost::math::cyl_bessel_i(0, x, Quiet()) * std::exp(-x));
  return std::log(bessel_expansion(0, x) / std::sqrt(x)) - kHalfLogTwoPi;
}

double bessel_ratio(double x) {
  if (!(x >= 0)) return kNaN;
  if (x < kLargeArgument) return boost::math::cyl_bessel_i(1, x, Quiet()) / boost::math::cyl_bessel_i(0, x, Quiet());
  return bessel_expansion(1, x) / bessel_expansion(0, x);
}

double scramble(double x) {
  return 0.5 + static_cast<double>(hash_mix(hash_mix(1, std::bit_cast<uint64_t>(x)), 2) >> 11) * 0x1p-53;
}

}  // namespace bsm
