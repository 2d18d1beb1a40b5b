#include "linalg/triangle.h"

#include <algorithm>
#include <cmath>
#include <complex>

#include "harness/expect.h"
#include "linalg/inverse.h"

#define LAPACK_COMPLEX_CPP
#define HAVE_LAPACK_CONFIG_H
#include <lapacke.h>

namespace harness {
namespace {

struct Problem {
  Problem(int64_t row_count, int64_t columns, Draws& draws)
      : rows(row_count),
        width(columns),
        matrix({rows * width}, draws.normals(rows * width)),
        targets({rows}, draws.normals(rows)),
        weights({rows}, draws.uniforms(rows, 0.5, 2)) {}

  bsm::Panel panel() const { return {matrix.data(), rows, width, 0, weights.data(), 1, targets.data()}; }
  Numbers augmented() const {
    Numbers all;
    for (int64_t i = 0; i < rows; ++i) {
      for (int64_t j = 0; j <= width; ++j) all.push_back(j < width ? weights[i] * matrix[i * width + j] : targets[i]);
    }
    return all;
  }

  int64_t rows;
  int64_t width;
  bsm::Array matrix;
  bsm::Array targets;
  bsm::Array weights;
};

void expect_same_factor(const bsm::Triangle& triangle, Numbers augmented) {
  const int columns = static_cast<int>(triangle.width()) + 1;
  Numbers tau(columns);
  ASSERT_EQ(LAPACKE_dgeqrf(LAPACK_ROW_MAJOR, static_cast<int>(augmented.size()) / columns, columns, augmented.data(),
                           columns, tau.data()),
            0);
  for (int64_t i = 0; i < columns; ++i) {
    const double sign = std::copysign(1, triangle.row(i)[i] * augmented[i * columns + i]);
    for (int64_t j = 0; j < columns; ++j)
      ASSERT_NEAR(triangle.row(i)[j], j < i ? 0 : sign * augmented[i * columns + j], 1e-11) << i << ", " << j;
  }
}

TEST(Triangle, MatchesLapackAtEveryWidth) {
  on_each_target([] {
    Draws draws(1);
    for (const int64_t width : {1, 2, 3, 7, 8, 9, 15, 16, 23, 24, 25, 40, 67, 140}) {
      for (const int64_t extra : {3, 300}) {
        const Problem problem(width + extra, width, draws);
        bsm::Triangle triangle(width);
        triangle.add(problem.panel());
        triangle.flush();
        expect_same_factor(triangle, problem.augmented());
      }
    }
  });
}

TEST(Triangle, TakesSparseRowsInAnyOrderOfLeads) {
  on_each_target([] {
    Draws draws(2);
    for (const int64_t width : {16, 37}) {
      bsm::Triangle triangle(width);
      Numbers all;
      for (int64_t row = 0; row < 400; ++row) {
        const int64_t lead = row < 200 ? row * width / 200 : draws.below(width);
        Numbers entries = draws.normals(width + 1);
        std::fill_n(entries.begin(), lead, 0.0);
        std::ranges::copy(entries, triangle.add_row(lead));
        all = concatenated({all, entries});
      }
      triangle.flush();
      expect_same_factor(triangle, all);
    }
  });
}

TEST(Triangle, AHeavyRowDoesNotWashOutEarlierLightOnes) {
  on_each_target([] {
    for (const int64_t width : {2, 8, 11}) {
      bsm::Triangle triangle(width);
      for (int64_t j = 0; j < width; ++j) {
        double* row = triangle.add_row(j);
        row[j] = 1;
        row[width] = 0.3;
      }
      triangle.flush();
      double* heavy = triangle.add_row(0);
      heavy[0] = heavy[1] = 1e12;
      heavy[width] = 1e12;
      triangle.flush();
      // x0 + x1 is held at 1, so each misses its 0.3 by 0.2.
      expect_close(std::abs(triangle.corner()), std::sqrt(0.08), 1e-12);
    }
  });
}

TEST(Inverse, GivesTheCovarianceAndThePullback) {
  on_each_target([] {
    Draws draws(3);
    for (const int64_t width : {1, 5, 8, 19, 33, 70}) {
      const Problem problem(width + 75, width, draws);
      Quadratic oracle(width);
      const Numbers all = problem.augmented();
      for (int64_t i = 0; i < problem.rows; ++i) {
        std::vector<std::pair<int64_t, double>> entries;
        for (int64_t j = 0; j < width; ++j) entries.emplace_back(j, all[i * (width + 1) + j]);
        oracle.add_row(entries, problem.targets[i], 1);
      }
      bsm::Triangle triangle(width);
      triangle.add(problem.panel());
      triangle.flush();
      bsm::Inverse inverse(width);
      inverse.compute(triangle);
      const bsm::Array mode({width}, oracle.mean());
      bsm::Buffer of_matrix(problem.rows * width);
      bsm::Buffer of_weights(problem.rows);
      bsm::Buffer of_targets(problem.rows);
      inverse.pull_back(problem.panel(), mode.data(), 0.7, {of_matrix.data(), of_weights.data(), of_targets.data()});
      const Numbers design(problem.matrix.begin(), problem.matrix.end());
      const Numbers spread = product(design, oracle.covariance(), width);
      const Numbers fitted = product(design, oracle.mean(), width);
      for (int64_t i = 0; i < problem.rows; ++i) {
        const double weight = problem.weights[i];
        const double residual = problem.targets[i] - weight * fitted[i];
        double of_weight = 0;
        for (int64_t j = 0; j < width; ++j) {
          const double of_entry = 0.7 * (residual * mode[j] - weight * spread[i * width + j]);
          ASSERT_NEAR(of_matrix[i * width + j], weight * of_entry, 1e-12);
          of_weight += of_entry * design[i * width + j];
        }
        ASSERT_NEAR(of_weights[i], of_weight, 1e-12);
        ASSERT_NEAR(of_targets[i], -0.7 * residual, 1e-12);
      }
    }
  });
}

}  // namespace
}  // namespace harness
