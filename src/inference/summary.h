// Statistics of one quantity's draws. R-hat and the effective sizes are those of Vehtari, Gelman, Simpson, Carpenter
// and Bürkner (2021), on split chains.
#pragma once

#include <string_view>
#include <vector>

namespace bsm {

// By chain. Chains of a cancelled run differ in length; the diagnostics then use as many draws of each as the shortest
// has.
using Series = std::vector<std::vector<double>>;

// Each is NaN with too few draws, or if a draw is NaN.
double mean_of(const Series& series);
double deviation_of(const Series& series);
double quantile_of(const Series& series, double probability);
double r_hat(const Series& series);  // NaN for a constant
double bulk_size(const Series& series);
double tail_size(const Series& series);

}  // namespace bsm
