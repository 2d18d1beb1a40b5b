#include <cmath>
#include <fstream>
#include <iterator>

#include "harness/expect.h"

namespace harness {
namespace {

class Campaign : public Fixture {
 protected:
  Owned<bsm_accumulator> accumulator(const char* latents) {
    return api.make(bsm_accumulator_destroy, bsm_accumulator_create, latents);
  }
  Term total(bsm_accumulator* running) { return api.make(bsm_sqrtinfo_destroy, bsm_accumulator_term, running); }
  Term load(const std::string& bytes) {
    return api.make(bsm_sqrtinfo_destroy, bsm_sqrtinfo_load, bytes.data(), std::ssize(bytes));
  }
  std::string save(const Term& term) {
    std::string bytes(api.get<int64_t>(bsm_sqrtinfo_save, term, nullptr, 0), ' ');
    api.get<int64_t>(bsm_sqrtinfo_save, term, bytes.data(), std::ssize(bytes));
    return bytes;
  }
  Numbers pack(const Term& term) {
    Numbers packed(api.get<int64_t>(bsm_sqrtinfo_pack, term, nullptr, 0));
    api.get<int64_t>(bsm_sqrtinfo_pack, term, packed.data(), std::ssize(packed));
    return packed;
  }
  Term epoch(const Graph& graph, const char* globals, const Data& at = {}) {
    return api.make(bsm_sqrtinfo_destroy, bsm_compress_epoch, graph, globals, api.values(at));
  }
};

TEST_F(Campaign, AnAccumulatorAddsTermsAndRowsWithoutAllocating) {
  Draws draws(1);
  const auto running = accumulator("a, b[6], c");
  const Term part = api.term("c, b[6]", draws.normals(21), draws.normals(3), 0.3);
  const Numbers factor = draws.normals(40);
  const Numbers by_column = transposed(factor, 5);
  const Numbers target = draws.normals(5);
  EXPECT_EQ(allocations_during([&] {
              for (int i = 0; i < 100; ++i) {
                api.call(bsm_accumulator_add, running, part);
                api.call(bsm_accumulator_add_rows, running, 5, (i % 2 == 0 ? factor : by_column).data(), i % 2,
                         target.data(), -1.0);
              }
            }),
            0);
  expect_refusal([&] { api.call(bsm_accumulator_add_rows, running, 1, Numbers(8, NAN).data(), 0, target.data(), 0.0); },
                 BSM_STRUCTURE_ERROR, "not_finite");
  expect_refusal([&] { api.call(bsm_accumulator_add, running, api.term("d", {1}, {1})); }, BSM_STRUCTURE_ERROR,
                 "unknown_name");
  const Data at{{"a", 0.4}, {"b", draws.normals(6)}, {"c", -1}};
  expect_close(api.log_prob(total(running), at),
               100 * (api.log_prob(part, at) + api.log_prob(api.term("a, b[6], c", factor, target, -1), at)));
}

TEST_F(Campaign, AHundredThousandEpochsMatchTheClosedForm) {
  // Each epoch measures g[0] + g[1] t once, through a nuisance of its own, which adds its variance to the noise's.
  Draws draws(2);
  const auto running = accumulator("g[2]");
  Quadratic oracle(2);
  for (int i = 0; i < 100000; ++i) {
    const double t = draws.normal();
    const double y = 1 + 2 * t + draws.normal();
    const Term joint =
        api.term("own, g[2]", {1 / 0.6, 1 / 0.6, t / 0.6, 1 / 0.8, 0, 0}, {y / 0.6, 0}, -std::log(2 * kPi * 0.6 * 0.8));
    api.call(bsm_accumulator_add, running, api.marginalise(joint, "own"));
    oracle.add_row({{0, 1}, {1, t}}, y, 1);
  }
  expect_close(api.log_prob(api.marginalise(total(running), "g")), oracle.log_integral(), 1e-12);
  expect_close(api.numbers(2, bsm_sqrtinfo_mean, total(running)), oracle.mean(), 1e-12);
}

TEST_F(Campaign, EpochsAttachedToAPriorGiveTheWholeModel) {
  Draws draws(3);
  const std::string globals = "level ~ normal(1, 2); slope[2] ~ normal(0, 0.7)\n";
  const std::string rest =
      "own[size(y, 0), 12] ~ ar1(0, 1.3, 0.8, 0.4); observe y ~ normal(level + X @ slope + own, s); observe z ~ "
      "cauchy(0, s)";
  const Tensor design = draws.matrix(12, 2);
  const Numbers y = draws.normals(36);
  const auto running = accumulator("level, slope[2]");
  for (int64_t i = 0; i < 3; ++i) {
    const Data data{{"y", Tensor({1, 12}, Numbers(&y[12 * i], &y[12 * i] + 12))}, {"X", design}, {"z", 0.2}};
    api.call(bsm_accumulator_add, running,
             load(save(epoch(api.graph("s ~ gamma(2, 2);" + globals + rest, data), "slope, level", {{"s", 0.5}}))));
  }
  const Graph whole =
      api.graph(globals + rest, {{"y", Tensor({3, 12}, y)}, {"X", design}, {"z", Numbers(3, 0.2)}, {"s", 0.5}});
  const Graph campaign = api.make(bsm_graph_destroy, bsm_attach_evidence, api.graph(globals), "epochs", total(running));
  const double evidence = quadratic_of(api, whole, {}, 39).log_integral();
  expect_close(api.log_joint(api.collapse(campaign, "level, slope")), evidence);
  expect_close(api.log_joint(api.collapse(api.graph(api.text(bsm_graph_text, campaign)), "level, slope")), evidence);
  expect_gradient(api, campaign, {0.3, 1, -1});
  expect_refusal(
      [&] { api.make(bsm_graph_destroy, bsm_attach_evidence, api.graph("level ~ flat()"), "e", total(running)); },
      BSM_STRUCTURE_ERROR, "unknown_name");
}

TEST_F(Campaign, RoundoffIsNotTakenForInformationAfterStorage) {
  const Term left = load(save(epoch(api.graph("g ~ flat(); own ~ flat(); observe y ~ normal((0.3 * g + own) * t, 1)",
                                              {{"y", ramp(5)}, {"t", ramp(5, 0.7, 0.3)}}),
                                    "g")));
  expect_refusal([&] { api.marginalise(left, "g"); }, BSM_STRUCTURE_ERROR, "unconstrained");
  const Graph attached = api.make(bsm_graph_destroy, bsm_attach_evidence, api.graph("g ~ flat()"), "e", left);
  expect_refusal([&] { api.collapse(attached, "g"); }, BSM_STRUCTURE_ERROR, "unconstrained");
}

TEST_F(Campaign, AFileOfVersionOneLoadsWhole) {
  std::ifstream file(TEST_FOLDER "/sqrtinfo/version1.term", std::ios::binary);
  const std::string stored(std::istreambuf_iterator<char>(file), {});
  EXPECT_EQ(save(load(stored)), save(api.term("σ, b[2]", {3, 0, 1, 4, 2, 0}, {0.5, -0.25}, -1.5)));
}

TEST_F(Campaign, EveryCutAndEveryFlippedBitIsRefused) {
  const std::string bytes = save(api.term("a, b[2]", ramp(6), {1, 2}, 3));
  for (size_t at = 0; at < bytes.size(); ++at) {
    expect_refusal([&] { load(bytes.substr(0, at)); }, BSM_BAD_BYTES, "truncated");
    for (int bit = 0; bit < 8; ++bit) {
      std::string damaged = bytes;
      damaged[at] = static_cast<char>(damaged[at] ^ 1 << bit);
      bsm_sqrtinfo* term = nullptr;
      EXPECT_EQ(bsm_sqrtinfo_load(api.context(), damaged.data(), std::ssize(damaged), &term), BSM_BAD_BYTES);
    }
  }
  expect_refusal([&] { load(std::string(bytes).replace(8, 1, "\2")); }, BSM_BAD_BYTES, "newer_version", {"version 2"});
  expect_refusal([&] { load("a, b\n1, 2\n"); }, BSM_BAD_BYTES, "not_a_term");
}

TEST_F(Campaign, PackedTermsCombine) {
  Draws draws(4);
  const Term first = api.term("a, b[2]", draws.normals(3), {1}, 0.5);
  const Term second = api.term("a, b[2]", draws.normals(21), draws.normals(7), -2);
  Numbers sum = pack(second);
  api.call(bsm_packed_combine, pack(first).data(), sum.data(), std::ssize(sum));
  const Data at{{"a", 1}, {"b", Numbers{2, 3}}};
  expect_close(
      api.log_prob(api.make(bsm_sqrtinfo_destroy, bsm_sqrtinfo_unpack, "a, b[2]", sum.data(), std::ssize(sum)), at),
      api.log_prob(first, at) + api.log_prob(second, at));
  expect_refusal(
      [&] { api.call(bsm_packed_combine, pack(api.term("c[3]", {}, {})).data(), sum.data(), std::ssize(sum)); },
      BSM_STRUCTURE_ERROR, "shape");
  expect_refusal([&] { api.call(bsm_packed_combine, sum.data(), sum.data(), 4); }, BSM_BAD_BYTES, "corrupt");
}

}  // namespace
}  // namespace harness
