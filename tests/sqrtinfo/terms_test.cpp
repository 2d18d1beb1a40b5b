#include <algorithm>
#include <cmath>

#include "harness/expect.h"

namespace harness {
namespace {

class Terms : public Fixture {
 protected:
  Term random_term(const std::string& latents, int64_t rows, int64_t width) {
    return api.term(latents, draws.normals(rows * width), draws.normals(rows), draws.normal());
  }

  struct Kept {
    Numbers factor, target, pivots;
    double offset = 0;
  };
  Kept integrate(const Numbers& augmented, int64_t rows, int64_t width, int64_t block) {
    const int64_t kept = width - block;
    Kept result{Numbers(kept * kept), Numbers(kept), Numbers(width)};
    api.call(bsm_marginalise_arrays, rows, width, augmented.data(), BSM_ROW_MAJOR, augmented.data() + rows * width, 0.4,
             block, result.factor.data(), kept * kept, result.target.data(), kept, &result.offset, result.pivots.data(),
             width);
    return result;
  }
  Numbers pull_back(const Numbers& augmented, int64_t rows, int64_t width, int64_t block, const Kept& adjoint) {
    Numbers slopes(augmented.size());
    api.call(bsm_marginalise_arrays_pullback, rows, width, augmented.data(), BSM_ROW_MAJOR,
             augmented.data() + rows * width, block, adjoint.factor.data(), adjoint.target.data(), adjoint.offset,
             slopes.data(), rows * width, slopes.data() + rows * width, rows);
    return slopes;
  }

  Draws draws{1};  // NOLINT(misc-non-private-member-variables-in-classes)
};

TEST_F(Terms, GiveBackWhatTheyWereMadeOf) {
  const Term term = api.make(bsm_sqrtinfo_destroy, bsm_sqrtinfo_create, " a,b[ 2 ] ", 2,
                             Numbers{1, 4, 2, 5, 3, 6}.data(), BSM_COLUMN_MAJOR, Numbers{7, 8}.data(), -0.5);
  EXPECT_EQ(api.text(bsm_sqrtinfo_latents, term), "a, b[2]");
  EXPECT_EQ(api.text(bsm_sqrtinfo_names, term), "a, b");
  EXPECT_EQ(api.get<int64_t>(bsm_sqrtinfo_width, term), 3);
  EXPECT_EQ(api.get<int64_t>(bsm_sqrtinfo_rows, term), 2);
  Numbers factor(6);
  api.call(bsm_sqrtinfo_factor, term, factor.data(), 6, BSM_ROW_MAJOR);
  EXPECT_EQ(factor, ramp(6, 1));
  EXPECT_EQ(api.numbers(2, bsm_sqrtinfo_target, term), (Numbers{7, 8}));
  const Data at{{"b", Numbers{1, -1}}, {"a", 2}};
  EXPECT_EQ(api.numbers(3, bsm_sqrtinfo_ravel, term, api.values(at)), (Numbers{2, 1, -1}));
  expect_close(api.log_prob(term, at), -0.5 - (36 + 1) / 2.0);
  EXPECT_EQ(api.numbers(9, bsm_sqrtinfo_information, term), (Numbers{17, 22, 27, 22, 29, 36, 27, 36, 45}));
}

TEST_F(Terms, CombineAddsLogDensitiesOverTheUnion) {
  for (int trial = 0; trial < 30; ++trial) {
    const Term first = random_term("a, b[3]", draws.below(8), 4);
    const Term second = random_term("c[2, 2], a", draws.below(8), 5);
    const Term sum = api.combine(api.combine(first, second), api.make(bsm_sqrtinfo_destroy, bsm_sqrtinfo_null, "b[3]"));
    EXPECT_EQ(api.text(bsm_sqrtinfo_latents, sum), "a, b[3], c[2, 2]");
    const Data at{{"a", draws.normal()}, {"b", draws.normals(3)}, {"c", draws.matrix(2, 2)}};
    expect_close(api.log_prob(sum, at), api.log_prob(first, at) + api.log_prob(second, at));
  }
}

TEST_F(Terms, MarginalsAndMomentsMatchTheOracle) {
  const Term term = random_term("a[2], b[9], c", 15, 12);
  const auto density = [&](const Numbers& x) {
    return api.log_prob(term, {{"a", Numbers{x[0], x[1]}}, {"b", Numbers(&x[2], &x[11])}, {"c", x[11]}});
  };
  const Quadratic whole(density, 12);
  expect_close(api.log_prob(api.marginalise(api.marginalise(term, "c, a"), "b")), whole.log_integral());
  expect_close(api.numbers(12, bsm_sqrtinfo_mean, term), whole.mean());
  expect_close(api.numbers(144, bsm_sqrtinfo_covariance, term), whole.covariance());
  const Quadratic middle([&](const Numbers& b) { return density(concatenated({{0.3, -2}, b, {1.1}})); }, 9);
  expect_close(api.log_prob(api.marginalise(term, "b"), {{"a", Numbers{0.3, -2}}, {"c", 1.1}}), middle.log_integral());
}

TEST_F(Terms, TheDivergenceTestIgnoresUnits) {
  for (const double unit : {1e-200, 1e9, 1e250}) {
    expect_close(api.log_prob(api.marginalise(api.term("a, b", {1, 0, 0, unit, 0, 0}, {1, 2, 1e3}), "a, b")),
                 std::log(2 * kPi / unit) - 5e5);
  }
}

TEST_F(Terms, RefusalsNameTheElement) {
  const Term collinear = api.term("gain, drift", {0.1, 0.3, 0.7, 2.1, 1.3, 3.9}, {1, 2, 3});
  expect_refusal([&] { api.marginalise(api.marginalise(collinear, "gain"), "drift"); }, BSM_STRUCTURE_ERROR,
                 "unconstrained", {"drift"});
  expect_refusal([&] { api.numbers(2, bsm_sqrtinfo_mean, collinear); }, BSM_STRUCTURE_ERROR, "unconstrained");
  expect_refusal([&] { api.marginalise(random_term("x[2, 2]", 3, 4), "x"); }, BSM_STRUCTURE_ERROR, "unconstrained",
                 {"x[1, 1]"});
  expect_refusal([&] { api.marginalise(collinear, "gain, gain"); }, BSM_STRUCTURE_ERROR, "repeated_name");
  expect_refusal([&] { api.marginalise(collinear, "phase"); }, BSM_STRUCTURE_ERROR, "unknown_name");
  expect_refusal([&] { api.combine(collinear, random_term("gain[2]", 1, 2)); }, BSM_STRUCTURE_ERROR, "shape", {"gain"});
  expect_refusal([&] { api.term("a", {NAN}, {1}); }, BSM_STRUCTURE_ERROR, "not_finite", {"factor[0, 0]"});
  expect_refusal([&] { api.term("a[-1]", {}, {}); }, BSM_STRUCTURE_ERROR, "bad_name");
}

TEST_F(Terms, BarePivotsAreJudgedAgainstTheLargest) {
  const Kept kept = integrate({3, 0, 0, 1e-9, 1, 1}, 2, 2, 1);
  expect_close(kept.pivots, {3, 1e-9}, 1e-15);
  EXPECT_EQ(api.get<int32_t>(bsm_pivots_constrain_block, kept.pivots.data(), 2, 1), 1);
  EXPECT_EQ(api.get<int32_t>(bsm_pivots_constrain_block, kept.pivots.data(), 2, 2), 0);
  EXPECT_EQ(api.get<int32_t>(bsm_pivots_are_finite, kept.pivots.data(), 2), 1);
  EXPECT_EQ(api.get<int32_t>(bsm_pivots_are_finite, Numbers{1, NAN}.data(), 2), 0);
  EXPECT_EQ(integrate({0, 1, 0, 1, 1, 1}, 2, 2, 1).offset, INFINITY);
}

TEST_F(Terms, ThePullbackServesTheRetainedDensityAtAnyRank) {
  struct Case {
    int64_t rows, width, block, zeroed;
  };
  for (const auto& [rows, width, block, zeroed] :
       {Case{9, 5, 2, -1}, {5, 5, 2, -1}, {3, 6, 2, -1}, {2, 4, 2, -1}, {7, 3, 3, -1}, {6, 3, 0, -1}, {9, 5, 2, 3}}) {
    SCOPED_TRACE(std::to_string(rows) + " x " + std::to_string(width));
    const Case size{rows, width, block, zeroed};
    const int64_t kept = width - block;
    Numbers augmented = draws.normals(rows * (width + 1));
    for (int64_t row = 0; row < rows && zeroed >= 0; ++row) augmented[row * width + zeroed] = 0;
    const Numbers x = draws.normals(kept);
    Kept adjoint{Numbers(kept * kept), Numbers(kept), {}, 1};
    const auto density = [&](const Numbers& numbers) {
      const Kept found = integrate(numbers, size.rows, size.width, size.block);
      double value = found.offset;
      for (int64_t i = 0; i < kept; ++i) {
        double residual = found.target[i];
        for (int64_t j = 0; j < kept; ++j) residual -= found.factor[i * kept + j] * x[j];
        value -= residual * residual / 2;
        adjoint.target[i] = -residual;
        for (int64_t j = 0; j < kept; ++j) adjoint.factor[i * kept + j] = residual * x[j];
      }
      return value;
    };
    const Numbers wanted = differences(density, augmented);
    density(augmented);
    expect_close(pull_back(augmented, rows, width, block, adjoint), wanted, 1e-7);
  }
}

TEST_F(Terms, ThePullbackNeedsOnlyTheUpperTriangleAtFullRank) {
  const Numbers augmented = draws.normals(35);
  const auto log_determinant = [&](const Numbers& numbers) {
    const Kept found = integrate(numbers, 7, 4, 2);
    return std::log(found.factor[0] * found.factor[3]);
  };
  const Kept at = integrate(augmented, 7, 4, 2);
  expect_close(pull_back(augmented, 7, 4, 2, {{1 / at.factor[0], 0, 0, 1 / at.factor[3]}, {0, 0}, {}, 0}),
               differences(log_determinant, augmented), 1e-8);
}

}  // namespace
}  // namespace harness
