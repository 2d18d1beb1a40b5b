#include "harness/workloads.h"

#include <cmath>

namespace harness {
namespace {

double real(int64_t count) { return static_cast<double>(count); }

Numbers joined(Numbers first, const Numbers& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// Levels that hold for ten samples at a time, seen through noise.
Numbers plateaus(Draws& draws, int64_t n, int64_t k) {
  Numbers y = draws.normals(n, 0, 0.3);
  double level = 0;
  for (int64_t i = 0; i < n; ++i) y[i] += level = i % 10 == 0 ? 3 * real(draws.below(k)) / real(k) : level;
  return y;
}

}  // namespace

Workload scaled(int64_t n, int64_t k) {
  Draws draws(1);
  return {
      "gain ~ normal(0, 3); slope ~ normal(0, 3); log_sigma ~ normal(0, 3)\n"
      "x[size(order)] ~ normal(0, order ^ (-slope))\n"
      "observe d ~ normal(gain * (B @ x), exp(log_sigma))",
      {{"B", draws.matrix(n, k)}, {"d", draws.normals(n)}, {"order", ramp(k, 1)}},
      "x",
      {1.2, 0.45, -0.8}};
}

Workload reweighted(int64_t n, int64_t k) {
  Draws draws(2);
  return {
      "log_factor ~ normal(0, 3); log_floor ~ normal(0, 3); log_tau ~ normal(0, 3)\n"
      "x[size(B, 1)] ~ normal(0, exp(log_tau))\n"
      "observe d ~ normal(B @ x, sqrt((exp(log_factor) * err) ^ 2 + exp(2 * log_floor)))",
      {{"B", draws.matrix(n, k)}, {"d", draws.normals(n)}, {"err", draws.uniforms(n, 0.2, 2)}},
      "x",
      {0.05, -0.6, 0.1}};
}

Workload moving_basis(int64_t n, int64_t k) {
  Draws draws(3);
  return {
      "shift[size(centre)] ~ normal(0, 3); log_width ~ normal(0, 3); log_sigma ~ normal(0, 3)\n"
      "x[size(centre)] ~ normal(0, 2)\n"
      "profile = 1 / (1 + ((t[:, None] - (centre + shift)) / exp(log_width)) ^ 2)\n"
      "observe d ~ normal(profile @ x, exp(log_sigma))",
      {{"t", ramp(n, 0, real(k) / real(n))}, {"centre", ramp(k, 0.5)}, {"d", draws.normals(n)}},
      "x",
      joined(draws.normals(k, 0, 0.02), {-0.95, -0.2})};
}

Workload grouped(int64_t n, int64_t k) {
  Draws draws(4);
  return {
      "mean ~ normal(0, 3); log_tau ~ normal(0, 3); log_sigma ~ normal(0, 3)\n"
      "u[k] ~ normal(0, exp(log_tau))\n"
      "observe y ~ normal(mean + u[group], exp(log_sigma))",
      {{"y", draws.normals(n, 1)}, {"group", draws.indices(n, k)}, {"k", real(k)}},
      "u",
      {0.9, -0.2, -0.7}};
}

Workload slopes(int64_t n, int64_t k) {
  Draws draws(5);
  return {
      "tau[2] ~ half_normal(2); rho ~ uniform(-1, 1); floor ~ half_normal(1); beta[3] ~ flat()\n"
      "u[k, 2] ~ multi_normal(0, diag(tau) @ [[1, rho], [rho, 1]] @ diag(tau))\n"
      "observe y ~ normal(X @ beta + u[group, 0] + u[group, 1] * X[:, 1], sqrt(err ^ 2 + floor ^ 2))",
      {{"y", draws.normals(n)},
       {"X", draws.matrix(n, 3)},
       {"group", draws.indices(n, k)},
       {"k", real(k)},
       {"err", draws.uniforms(n, 0.2, 2)}},
      "beta, u",
      {0.8, 0.4, 0.3, 0.5}};
}

Workload crossed(int64_t n, int64_t k) {
  Draws draws(6);
  return {
      "sd[3] ~ half_normal(2); mean ~ flat(); rater[4 * k] ~ normal(0, sd[0]); item[k] ~ normal(0, sd[1])\n"
      "observe y ~ normal(mean + rater[who] + item[what], sd[2])",
      {{"y", draws.normals(n, 3)}, {"who", draws.indices(n, 4 * k)}, {"what", draws.indices(n, k)}, {"k", real(k)}},
      "mean, rater, item",
      {0.4, 0.6, 1.1}};
}

Workload drifting(int64_t n, int64_t /*k*/) {
  Draws draws(7);
  return {
      "log_step ~ normal(0, 3); log_sigma ~ normal(0, 3)\n"
      "level[size(y)] ~ ar1(0, 10, 1, exp(log_step))\n"
      "observe y ~ normal(level, exp(log_sigma))",
      {{"y", draws.normals(n)}},
      "level",
      {-2.2, -0.7}};
}

Workload tracking(int64_t n, int64_t k) {
  Draws draws(8);
  Numbers y = draws.normals(n);
  for (double& sample : y) sample = draws.below(10) == 0 ? NAN : sample;
  return {
      "q ~ half_normal(1); r ~ half_normal(1); n = size(y); x[n, size(A, 0)] ~ flat()\n"
      "constrain start: x[0] ~ normal(0, 3)\n"
      "constrain step: x[1:] - x[:n - 1] @ A ~ normal(0, q)\n"
      "observe y ~ normal(x[:, 0], r) where isfinite(y)",
      {{"y", y}, {"A", Tensor({k, k}, draws.normals(k * k, 0, 0.7 / std::sqrt(real(k))))}},
      "x",
      {0.3, 0.6}};
}

Workload mixture(int64_t n, int64_t k) {
  Draws draws(9);
  return {
      "logit[k] ~ normal(0, 3); mu[k] ~ normal(0, 3); log_sigma[k] ~ normal(0, 3)\n"
      "z[size(y)] ~ categorical(softmax(logit))\n"
      "observe y ~ normal(mu[z], exp(log_sigma)[z])",
      {{"y", plateaus(draws, n, k)}, {"k", real(k)}},
      "",
      joined(joined(draws.normals(k, 0, 0.3), ramp(k, 0, 3 / real(k))), Numbers(k, -1))};
}

Workload hidden_markov(int64_t n, int64_t k) {
  Draws draws(10);
  Numbers logits = draws.normals(k * k, 0, 0.2);
  for (int64_t i = 0; i < k; ++i) logits[i * (k + 1)] += 3;
  return {
      "k = size(start); logit[k, k] ~ normal(0, 3); mu[k] ~ normal(0, 3); log_sigma[k] ~ normal(0, 3)\n"
      "z[size(y)] ~ markov(start, softmax(logit))\n"
      "observe y ~ normal(mu[z], exp(log_sigma)[z])",
      {{"y", plateaus(draws, n, k)}, {"start", Numbers(k, 1 / real(k))}},
      "",
      joined(joined(logits, ramp(k, 0, 3 / real(k))), Numbers(k, -1))};
}

}  // namespace harness
