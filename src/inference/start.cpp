#include "inference/start.h"

#include <algorithm>
#include <cmath>

namespace bsm {

std::vector<double> given_start(const Graph& graph, const Values& given, MemoryLimit memory) {
  const std::vector<Variable> free = latents_in(graph, Space::kUnconstrained);
  std::vector<double> start(total_size(free), kNaN);
  if (given.empty()) return start;
  const Graph work = graph.working_copy(memory);
  Values natural = given;
  natural.merge(unravel(graph.latents(), constrain_point(work, std::vector<double>(start.size())).data()));
  const std::vector<double> whole = unconstrain_point(work, graph.point(natural));
  int64_t first = 0;
  for (const auto& [name, shape] : free) {
    if (given.contains(name)) std::copy_n(whole.begin() + first, element_count(shape), start.begin() + first);
    first += element_count(shape);
  }
  return start;
}

std::vector<double> find_start(Evaluator& evaluator, const std::vector<double>& given, double spread, Random& random) {
  constexpr int kMostTries = 200;
  const bool has_gaps = std::ranges::any_of(given, [](double value) { return std::isnan(value); });
  std::vector<double> point = given;
  std::vector<double> gradient(given.size());
  for (int tries = 0; tries < (has_gaps ? kMostTries : 1); ++tries) {
    const double width = tries < 5 ? spread : std::exp2(tries % 8 - 1);
    // Every other late try is all positive, for scales that were declared flat().
    const double low = tries >= 5 && tries / 8 % 2 == 0 ? 0 : -1;
    for (size_t i = 0; i < given.size(); ++i)
      point[i] = std::isnan(given[i]) ? width * (low + (1 - low) * random.uniform()) : given[i];
    if (std::isfinite(evaluator.log_density_or_nan(point.data(), gradient.data()))) return point;
  }
  try {
    evaluator.log_density(point.data(), gradient.data());
  } catch (const Error& error) {
    refuse(error.status, error.reason, error.node, "there is no point to start from: {}", error.message);
  }
  refuse(Status::kDomainError, "no_start", "",
         "there is no point to start from: the density is zero wherever it was tried; give a start");
}

}  // namespace bsm
