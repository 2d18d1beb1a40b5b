// Assertions and oracles that the tests share. The oracles work in long double, by the textbook, and share no code with
// the library.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string>
#include <vector>

#include "harness/api.h"

namespace harness {

inline constexpr double kPi = 3.14159265358979323846;

// Relative or absolute, and never true of NaN.
void expect_close(double got, double wanted, double tolerance = 1e-10);
void expect_close(const Numbers& got, const Numbers& wanted, double tolerance = 1e-10);
void expect_mentions(const std::string& text, const std::vector<std::string>& words);
void expect_refusal(const std::function<void()>& work, bsm_status status, const std::string& reason,
                    const std::vector<std::string>& words = {});

// Five-point differences.
Numbers differences(const std::function<double(const Numbers&)>& function, Numbers point, double step = 1e-4);
void expect_gradient(const Api& api, const Graph& graph, const Numbers& theta, int32_t space = BSM_NATURAL_SPACE,
                     double tolerance = 1e-7);
double value_at(const Api& api, const Graph& graph, const Numbers& theta);

double log_normal(double x, double mean, double scale);
Numbers concatenated(const std::vector<Numbers>& parts);
Numbers transposed(const Numbers& matrix, int64_t rows);
Numbers product(const Numbers& left, const Numbers& right, int64_t depth);

// exp(constant + linear . x - x' precision x / 2)
class Quadratic {
 public:
  // Read off a function that is exactly quadratic, at unit steps.
  Quadratic(const std::function<double(const Numbers&)>& log_density, int64_t size);
  explicit Quadratic(int64_t size) : size_(size), linear_(size), precision_(size * size) {}
  // Multiplies by the density of  sum(entries x) ~ N(target, scale).
  void add_row(const std::vector<std::pair<int64_t, double>>& entries, double target, double scale);

  double log_integral() const;
  Numbers mean() const;
  Numbers covariance() const;

 private:
  using Wide = std::vector<long double>;
  Wide lower() const;
  Wide solve(const Wide& factor, Wide right) const;

  int64_t size_;
  long double constant_ = 0;
  Wide linear_;
  Wide precision_;
};

// The density of a graph over its last `size` places, with the first ones at `rest`.
Quadratic quadratic_of(const Api& api, const Graph& graph, const Numbers& rest, int64_t size);

// Runs the work on each instruction set that this processor has.
void on_each_target(const std::function<void()>& work);

// The operator new of the test program counts, and can be made to fail.
int64_t allocations_during(const std::function<void()>& work);
// Lets `successes` allocations through and fails the next. Returns whether it came to that.
bool with_failing_allocation(int64_t successes, const std::function<void()>& work);

class Fixture : public testing::Test {
 protected:
  Api api;  // NOLINT(misc-non-private-member-variables-in-classes)
};

}  // namespace harness
