// Two data sets that ship with lme4, with the models that its documentation fits to them.
#pragma once

#include "../../capi/examples/sleepstudy_data.h"
#include "harness/api.h"

namespace harness {

inline constexpr const char* kSleepstudyModel = R"(
sigma ~ half_normal(50)
tau[2] ~ half_normal(50)
rho ~ uniform(-1, 1)
beta[2] ~ flat()
u[18, 2] ~ multi_normal(0, diag(tau) @ [[1, rho], [rho, 1]] @ diag(tau))
days = cumsum(0 * reaction + 1) - 1
observe reaction ~ normal(beta[0] + u[:, :1] + (beta[1] + u[:, 1:]) * days, sigma))";

inline Data sleepstudy() { return {{"reaction", Tensor({18, 10}, Numbers(sleep_reaction, sleep_reaction + 180))}}; }

// Davies and Goldsmith (1972): five yields from each of six batches.
inline constexpr const char* kDyestuffModel =
    "sd[2] ~ half_flat(); mean ~ flat(); u[6, 1] ~ normal(0, sd[0]); observe y ~ normal(mean + u, sd[1])";

inline Data dyestuff() {
  return {{"y",
           Tensor({6, 5}, {1545, 1440, 1440, 1520, 1580, 1540, 1555, 1490, 1560, 1495, 1595, 1550, 1605, 1510, 1560,
                           1445, 1440, 1595, 1465, 1545, 1595, 1630, 1515, 1635, 1625, 1520, 1455, 1450, 1480, 1445})}};
}

}  // namespace harness
