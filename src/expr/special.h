// Special functions that never throw and touch no global.
#pragma once

namespace bsm {

double log_gamma(double x);
double digamma(double x);
double log_scaled_i0(double x);  // log I0(x) - x
double bessel_ratio(double x);   // I1(x) / I0(x)
// A number in [0.5, 1.5) that depends on x alone, with no pattern to it.
double scramble(double x);

}  // namespace bsm
