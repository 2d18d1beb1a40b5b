#include "harness/expect.h"

#include <hwy/targets.h>

#include <cmath>

namespace harness {

void expect_close(double got, double wanted, double tolerance) {
  if (std::isinf(wanted)) {
    EXPECT_EQ(got, wanted);
  } else {
    EXPECT_NEAR(got, wanted, tolerance * std::max(1.0, std::abs(wanted)));
  }
}

void expect_close(const Numbers& got, const Numbers& wanted, double tolerance) {
  ASSERT_EQ(got.size(), wanted.size());
  for (size_t i = 0; i < got.size(); ++i) {
    if (got[i] == wanted[i]) continue;
    ASSERT_NEAR(got[i], wanted[i], tolerance * std::max(1.0, std::abs(wanted[i]))) << "at " << i;
  }
}

void expect_mentions(const std::string& text, const std::vector<std::string>& words) {
  for (const std::string& word : words)
    EXPECT_NE(text.find(word), std::string::npos) << "no '" << word << "' in: " << text;
}

void expect_refusal(const std::function<void()>& work, bsm_status status, const std::string& reason,
                    const std::vector<std::string>& words) {
  try {
    work();
    ADD_FAILURE() << "no refusal for " << reason;
  } catch (const Refusal& refusal) {
    EXPECT_EQ(refusal.status, status) << refusal.what();
    EXPECT_EQ(refusal.reason, reason) << refusal.what();
    expect_mentions(refusal.what(), words);
  }
}

Numbers differences(const std::function<double(const Numbers&)>& function, Numbers point, double step) {
  Numbers slopes;
  for (double& place : point) {
    const double centre = place;
    const auto at = [&](double steps) {
      place = centre + steps * step;
      return function(point);
    };
    slopes.push_back((8 * (at(1) - at(-1)) - (at(2) - at(-2))) / (12 * step));
    place = centre;
  }
  return slopes;
}

void expect_gradient(const Api& api, const Graph& graph, const Numbers& theta, int32_t space, double tolerance) {
  const auto evaluator = api.evaluator(graph, space);
  const auto value = [&](const Numbers& point) {
    double result = 0;
    api.call(bsm_evaluator_log_density, evaluator, point.data(), std::ssize(point), &result, nullptr);
    return result;
  };
  const Numbers wanted = differences(value, theta);
  const Evaluation found = api.evaluate(evaluator, theta);
  EXPECT_EQ(found.value, value(theta));
  // The differences carry the value's rounding.
  expect_close(found.gradient, wanted, tolerance + 1e-11 * std::abs(found.value));
}

double value_at(const Api& api, const Graph& graph, const Numbers& theta) {
  return api.evaluate(api.evaluator(graph), theta).value;
}

double log_normal(double x, double mean, double scale) {
  return -0.5 * std::pow((x - mean) / scale, 2) - std::log(scale * std::sqrt(2 * kPi));
}

Numbers concatenated(const std::vector<Numbers>& parts) {
  Numbers all;
  for (const Numbers& part : parts) all.insert(all.end(), part.begin(), part.end());
  return all;
}

Numbers transposed(const Numbers& matrix, int64_t rows) {
  Numbers result(matrix.size());
  for (int64_t at = 0; at < std::ssize(matrix); ++at) {
    const int64_t columns = std::ssize(matrix) / rows;
    result[at % columns * rows + at / columns] = matrix[at];
  }
  return result;
}

Numbers product(const Numbers& left, const Numbers& right, int64_t depth) {
  const int64_t columns = std::ssize(right) / depth;
  Numbers result(left.size() / depth * columns);
  for (int64_t at = 0; at < std::ssize(result); ++at) {
    for (int64_t k = 0; k < depth; ++k)
      result[at] += left[at / columns * depth + k] * right[k * columns + at % columns];
  }
  return result;
}

Quadratic::Quadratic(const std::function<double(const Numbers&)>& log_density, int64_t size) : Quadratic(size) {
  const auto at = [&](int64_t first, int64_t second, double step) -> long double {
    Numbers point(size);
    point[first] = point[second] = step;
    return log_density(point);
  };
  constant_ = log_density(Numbers(size));
  Wide above(size);
  for (int64_t i = 0; i < size; ++i) {
    above[i] = at(i, i, 1);
    const long double below = at(i, i, -1);
    linear_[i] = (above[i] - below) / 2;
    precision_[i * size + i] = 2 * constant_ - above[i] - below;
    for (int64_t j = 0; j < i; ++j)
      precision_[i * size + j] = precision_[j * size + i] = above[i] + above[j] - at(i, j, 1) - constant_;
  }
}

void Quadratic::add_row(const std::vector<std::pair<int64_t, double>>& entries, double target, double scale) {
  const long double weight = 1 / (static_cast<long double>(scale) * scale);
  constant_ += -weight * target * target / 2 - std::log(scale * std::sqrt(2 * std::acos(-1.0L)));
  for (const auto& [i, first] : entries) {
    linear_[i] += weight * first * target;
    for (const auto& [j, second] : entries) precision_[i * size_ + j] += weight * first * second;
  }
}

Quadratic::Wide Quadratic::lower() const {
  Wide factor = precision_;
  for (int64_t i = 0; i < size_; ++i) {
    for (int64_t j = 0; j <= i; ++j) {
      long double& entry = factor[i * size_ + j];
      for (int64_t k = 0; k < j; ++k) entry -= factor[i * size_ + k] * factor[j * size_ + k];
      entry = i == j ? std::sqrt(entry) : entry / factor[j * size_ + j];
    }
  }
  return factor;
}

Quadratic::Wide Quadratic::solve(const Wide& factor, Wide right) const {
  for (int64_t i = 0; i < size_; ++i) {
    for (int64_t k = 0; k < i; ++k) right[i] -= factor[i * size_ + k] * right[k];
    right[i] /= factor[i * size_ + i];
  }
  for (int64_t i = size_ - 1; i >= 0; --i) {
    for (int64_t k = i + 1; k < size_; ++k) right[i] -= factor[k * size_ + i] * right[k];
    right[i] /= factor[i * size_ + i];
  }
  return right;
}

double Quadratic::log_integral() const {
  const Wide factor = lower();
  const Wide mode = solve(factor, linear_);
  long double total = constant_;
  for (int64_t i = 0; i < size_; ++i)
    total += linear_[i] * mode[i] / 2 + std::log(std::sqrt(2 * std::acos(-1.0L)) / factor[i * size_ + i]);
  return static_cast<double>(total);
}

Numbers Quadratic::mean() const {
  const Wide mode = solve(lower(), linear_);
  return {mode.begin(), mode.end()};
}

Numbers Quadratic::covariance() const {
  const Wide factor = lower();
  Numbers result;
  for (int64_t i = 0; i < size_; ++i) {
    Wide unit(size_);
    unit[i] = 1;
    for (const long double entry : solve(factor, unit)) result.push_back(static_cast<double>(entry));
  }
  return result;
}

Quadratic quadratic_of(const Api& api, const Graph& graph, const Numbers& rest, int64_t size) {
  const auto evaluator = api.evaluator(graph);
  return {[&](const Numbers& block) { return api.evaluate(evaluator, concatenated({rest, block})).value; }, size};
}

void on_each_target(const std::function<void()>& work) {
  for (const int64_t target : hwy::SupportedAndGeneratedTargets()) {
    SCOPED_TRACE(hwy::TargetName(target));
    hwy::SetSupportedTargetsForTest(target);
    work();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace harness
