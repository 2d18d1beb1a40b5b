#include "inference/hessian.h"

#include <algorithm>
#include <cmath>

namespace bsm {
namespace {

constexpr int kMostTries = 24;
constexpr int kMostGrowths = 3;
// A good step is this fraction of a standard deviation.
constexpr double kStepInDeviations = 1e-4;

class Differences {
 public:
  Differences(Evaluator& evaluator, std::span<const double> theta)
      : evaluator_(evaluator), point_(theta.begin(), theta.end()), above_(theta.size()), below_(theta.size()) {}

  bool column(int64_t j, double* out) {
    const double size = std::abs(point_[j]);
    double step = 1e-5 * std::max(size, 1.0);
    bool found = false;
    for (int tries = 0, growths = 0; tries < kMostTries; ++tries) {
      if (!take(j, step)) {
        if (found) break;
        step /= 16;
        growths = kMostGrowths;
        continue;
      }
      found = true;
      for (size_t i = 0; i < point_.size(); ++i) out[i] = (above_[i] - below_[i]) / (2 * step);
      const double fitting = std::max(kStepInDeviations / std::sqrt(std::abs(out[j])), 1e-10 * size);
      if (step > 4 * fitting) {
        step = fitting;
        growths = kMostGrowths;
      } else if (std::abs(above_[j] - below_[j]) < 1e-8 * std::abs(above_[j]) && ++growths <= kMostGrowths) {
        step *= 1e3;
      } else {
        break;
      }
    }
    return found;
  }

 private:
  // Rounds the step to one that the point can take exactly.
  bool take(int64_t j, double& step) {
    const double centre = point_[j];
    step = (centre + step) - centre;
    const auto gradient_at = [&](double value, std::vector<double>& gradient) {
      point_[j] = value;
      return std::isfinite(evaluator_.log_density_or_nan(point_.data(), gradient.data()));
    };
    const bool valid = step > 0 && gradient_at(centre + step, above_) && gradient_at(centre - step, below_);
    point_[j] = centre;
    return valid;
  }

  Evaluator& evaluator_;
  std::vector<double> point_;
  std::vector<double> above_;
  std::vector<double> below_;
};

}  // namespace

std::vector<double> hessian(Evaluator& evaluator, std::span<const double> theta, MemoryLimit memory) {
  const int64_t size = evaluator.size();
  memory.require_doubles(static_cast<double>(element_count({size, size})), "the Hessian");
  evaluator.log_density(theta.data(), nullptr);
  std::vector<double> matrix(size * size);
  Differences differences(evaluator, theta);
  for (int64_t j = 0; j < size; ++j) {
    if (differences.column(j, &matrix[j * size])) continue;
    const auto [name, element] = element_at(evaluator.latents(), j);
    refuse(Status::kDomainError, "outside_support", name, "there is no Hessian here: {} cannot move both ways",
           element);
  }
  symmetrise(matrix, size);
  return matrix;
}

void symmetrise(std::vector<double>& matrix, int64_t size) {
  for (int64_t i = 0; i < size; ++i) {
    for (int64_t j = 0; j < i; ++j)
      matrix[i * size + j] = matrix[j * size + i] = (matrix[i * size + j] + matrix[j * size + i]) / 2;
  }
}

}  // namespace bsm
