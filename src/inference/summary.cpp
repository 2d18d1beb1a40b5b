#include "inference/summary.h"

#include <algorithm>
#include <boost/math/special_functions/erf.hpp>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>

#include "support/numbers.h"

namespace bsm {
namespace {

using Numbers = std::vector<double>;

Numbers pooled(const Series& series) {
  Numbers all;
  for (const Numbers& chain : series) all.insert(all.end(), chain.begin(), chain.end());
  return all;
}

bool has_nan(const Numbers& numbers) {
  return std::ranges::any_of(numbers, [](double value) { return std::isnan(value); });
}

double average(std::span<const double> numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), 0.0) / static_cast<double>(numbers.size());
}

double variance(std::span<const double> numbers) {
  const double centre = average(numbers);
  double squares = 0;
  for (const double value : numbers) squares += (value - centre) * (value - centre);
  return numbers.size() < 2 ? kNaN : squares / static_cast<double>(numbers.size() - 1);
}

// The two halves of each chain, end to end.
struct Halves {
  explicit Halves(const Series& series) {
    size_t shortest = SIZE_MAX;
    for (const Numbers& chain : series) shortest = std::min(shortest, chain.size());
    length = series.empty() ? 0 : shortest / 2;
    for (const Numbers& chain : series) {
      for (const size_t first : {size_t{0}, shortest - length})
        draws.insert(draws.end(), chain.data() + first, chain.data() + first + length);
    }
  }

  bool usable() const { return length >= 2 && !has_nan(draws); }
  size_t count() const { return draws.size() / length; }
  std::span<const double> half(size_t index) const { return std::span(draws).subspan(index * length, length); }

  template <class Statistic>
  Numbers of_each(Statistic statistic) const {
    Numbers values;
    for (size_t index = 0; index < count(); ++index) values.push_back(statistic(half(index)));
    return values;
  }

  size_t length;
  Numbers draws;
};

// Each draw becomes the normal quantile of its rank; ties share theirs.
Halves rank_normalised(Halves halves) {
  using NoLongDouble = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  std::vector<std::pair<double, size_t>> order;
  for (const double draw : halves.draws) order.emplace_back(draw, order.size());
  std::ranges::sort(order);
  for (size_t first = 0, end = 0; first < order.size(); first = end) {
    while (end < order.size() && order[end].first == order[first].first) ++end;
    const double share =
        (static_cast<double>(first + end + 1) / 2 - 0.375) / (static_cast<double>(order.size()) + 0.25);
    const double score = -std::numbers::sqrt2 * boost::math::erfc_inv(2 * share, NoLongDouble());
    for (size_t i = first; i < end; ++i) halves.draws[order[i].second] = score;
  }
  return halves;
}

double scale_reduction(const Halves& halves) {
  const auto length = static_cast<double>(halves.length);
  return std::sqrt(variance(halves.of_each(average)) / average(halves.of_each(variance)) + (length - 1) / length);
}

// Autocorrelations are added in pairs, which may only fall, until a pair is negative (Geyer 1992).
double effective_size(Halves halves) {
  const auto total = static_cast<double>(halves.draws.size());
  if (std::ranges::min(halves.draws) == std::ranges::max(halves.draws)) return total;
  const auto length = static_cast<int64_t>(halves.length);
  const Numbers means = halves.of_each(average);
  const double within = average(halves.of_each(variance));
  const double overall = within * static_cast<double>(length - 1) / static_cast<double>(length) + variance(means);
  for (size_t i = 0; i < halves.draws.size(); ++i) halves.draws[i] -= means[i / length];
  const auto correlation = [&](int64_t lag) {
    const Numbers sums = halves.of_each([&](std::span<const double> half) {
      return std::transform_reduce(half.begin() + lag, half.end(), half.begin(), 0.0);
    });
    return 1 - (within - average(sums) / static_cast<double>(length)) / overall;
  };
  double time = -1;
  double even = 1;
  double pair = 1 + correlation(1);
  double lowest = pair;
  for (int64_t lag = 2; lag < length - 2 && pair > 0; lag += 2) {
    time += 2 * (lowest = std::min(lowest, pair));
    even = correlation(lag);
    pair = even + correlation(lag + 1);
  }
  if (even > 0 || pair >= 0) time += even;
  return total / std::max(time, 1 / std::log10(total));
}

}  // namespace

double mean_of(const Series& series) { return average(pooled(series)); }

double deviation_of(const Series& series) { return std::sqrt(variance(pooled(series))); }

double quantile_of(const Series& series, double probability) {
  Numbers all = pooled(series);
  if (all.empty() || has_nan(all)) return kNaN;
  const double place = probability * static_cast<double>(all.size() - 1);
  const auto below = all.begin() + static_cast<int64_t>(place);
  std::ranges::nth_element(all, below);
  return place == std::floor(place)
             ? *below
             : std::lerp(*below, *std::min_element(below + 1, all.end()), place - std::floor(place));
}

double r_hat(const Series& series) {
  Halves halves(series);
  if (!halves.usable()) return kNaN;
  const double of_location = scale_reduction(rank_normalised(halves));
  const double median = quantile_of({halves.draws}, 0.5);
  for (double& draw : halves.draws) draw = std::abs(draw - median);
  return halves.usable() ? std::fmax(of_location, scale_reduction(rank_normalised(halves))) : of_location;
}

double bulk_size(const Series& series) {
  const Halves halves(series);
  return halves.usable() ? effective_size(rank_normalised(halves)) : kNaN;
}

double tail_size(const Series& series) {
  double least = kNaN;
  for (const double probability : {0.05, 0.95}) {
    Halves halves(series);
    if (!halves.usable()) break;
    const double quantile = quantile_of(series, probability);
    for (double& draw : halves.draws) draw = draw <= quantile ? 1 : 0;
    least = std::fmin(least, effective_size(std::move(halves)));
  }
  return least;
}

}  // namespace bsm
