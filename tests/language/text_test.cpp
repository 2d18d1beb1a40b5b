#include <cmath>

#include "harness/expect.h"

namespace harness {
namespace {

class Text : public Fixture {
 protected:
  Tensor value(const std::string& expression) {
    return api.node(api.graph("e = " + expression, {{"A", Tensor({2, 3, 4}, ramp(24))}}), "e");
  }
};

TEST_F(Text, OperatorsBindAsDocumented) {
  for (const auto& [expression, wanted] : std::vector<std::pair<std::string, double>>{{"-2 ^ 2", -4},
                                                                                      {"2 ^ -1", 0.5},
                                                                                      {"2 ** 3 ^ 2", 512},
                                                                                      {"2 ^ -1 * 4", 2},
                                                                                      {"8 / 4 / 2", 1},
                                                                                      {"1 - 2 - 3", -4},
                                                                                      {"- - +3", 3},
                                                                                      {"1 + 1 > 1", 1},
                                                                                      {"not 1 == 2", 1},
                                                                                      {"1 or 1 and 0", 1},
                                                                                      {"not 0 and 0", 0},
                                                                                      {"(1 < 2) < 1", 0},
                                                                                      {"2 >= 2 AND 1 != 1", 0},
                                                                                      {"-[1, 2][1] ^ 2", -4},
                                                                                      {".5 + 2. + 1d-1 + 1E1", 12.6},
                                                                                      {"cos(pi)", -1},
                                                                                      {"floor(49 / 49)", 1},
                                                                                      {"size(A, -1) + size(A)", 28}}) {
    EXPECT_DOUBLE_EQ(value(expression).numbers[0], wanted) << expression;
  }
}

TEST_F(Text, IndexingFollowsNumPy) {
  for (const auto& [expression, wanted] :
       std::vector<std::pair<std::string, Tensor>>{{"A[1, 2]", {{4}, {20, 21, 22, 23}}},
                                                   {"A[:, 1, 2:]", {{2, 2}, {6, 7, 18, 19}}},
                                                   {"A[0, [2, 0], [1, 3]]", {{2}, {9, 3}}},
                                                   {"A[[1, 0], :, 0]", {{2, 3}, {12, 16, 20, 0, 4, 8}}},
                                                   {"A[:, [2, 0, 1], 0]", {{2, 3}, {8, 0, 4, 20, 12, 16}}},
                                                   {"A[1, :, [0, 3]]", {{2, 3}, {12, 16, 20, 15, 19, 23}}},
                                                   {"A[0, None, 1, ::3]", {{1, 2}, {4, 7}}},
                                                   {"A[0, 3:]", {{0, 4}, {}}},
                                                   {"A[0, [[0], [1]], [0, 1]]", {{2, 2}, {0, 1, 4, 5}}},
                                                   {"transpose(A)[3, 0]", {{2}, {3, 15}}},
                                                   {"sum(A, 1)[1, :1]", {{1}, {48}}},
                                                   {"concat(A[:, 0, :1], 7)", {{2, 2}, {0, 7, 12, 7}}},
                                                   {"(A @ [1, 0, 0, 1])[0]", {{3}, {3, 11, 19}}}}) {
    EXPECT_EQ(value(expression).shape, wanted.shape) << expression;
    EXPECT_EQ(value(expression).numbers, wanted.numbers) << expression;
  }
}

TEST_F(Text, AnIndexThatMovesAgreesWithOneThatDoesNot) {
  const Data data{{"A", Tensor({2, 3, 4}, ramp(24))}};
  for (const std::string expression :
       {"A[z]", "A[:, z]", "A[z, :, z[0]]", "A[[1, 0], z]", "A[0, z[:, None], [0, 3, 1]]", "A[:, 1:, z]"}) {
    const Tensor moving =
        api.node(api.graph("z[2] ~ bernoulli(0.5); e = " + expression, data), "e", {{"z", Numbers{1, 0}}});
    const Tensor fixed = api.node(api.graph("z = [1, 0]; e = " + expression, data), "e");
    EXPECT_EQ(moving.shape, fixed.shape) << expression;
    EXPECT_EQ(moving.numbers, fixed.numbers) << expression;
  }
}

TEST_F(Text, ReadsTheSameHoweverItWasTypedOrSaved) {
  const Data data{{" y ", Numbers{0.1, 1.2}}};
  const Data at{{"\u00E9", 0.3}};
  const double clean = api.log_joint(api.graph("\u00E9 ~ half_normal(2)\nobserve y ~ normal(\u00E9 + 1, 2)", data), at);
  for (const std::string text :
       {"\uFEFF\u00E9 ~ half_normal(2)\r\n\r\nobserve y ~ normal(\u00E9 + 1, 2)\r\n",
        "\u00E9~HalfNormal(2)\robserve y~NORMAL(\u00E9+1,2);;   ",
        "e\u0301\u00A0~\thalf_normal(2.) # caf\xE9 (\nOBSERVE y ~\n normal(e\u0301 +\n 1, # why\n 2d0,\n)"}) {
    EXPECT_EQ(api.log_joint(api.graph(text, data), at), clean) << text;
  }
  EXPECT_EQ(api.node(api.graph("sum = 1; observe = 2; not = 3; pi = sum([sum, observe, not])"), "pi").numbers[0], 6);
}

TEST_F(Text, ErrorsGiveThePlaceTheNodeAndTheCause) {
  const Data data{{"y", Numbers{1, 2}}, {"gap", Numbers{1, NAN}}, {"g", Numbers{1, 2}}};
  struct Case {
    std::string text, reason;
    std::vector<std::string> words;
  };
  for (const Case& each :
       std::vector<Case>{{"sigma ~ flat()\r\nσ = 1 + sigam", "unknown_name", {"line 2, column 9", "'σ'", "'sigma'"}},
                         {"x ~ norml(0, 1)", "unknown_family", {"column 5", "'normal'"}},
                         {"x = epx(1)", "unknown_function", {"'exp'"}},
                         {"x = 1\nx = 2", "declared_twice", {"line 2"}},
                         {"a = b; b = 1", "used_before_declared", {"'b'"}},
                         {"x = (1 +\n 2", "syntax", {"line 1, column 5", "')'"}},
                         {"x = 1 < 2 < 3", "syntax", {"and"}},
                         {"x = 1\n + 2", "syntax", {"end it with the operator"}},
                         {"x = 1 \u2212 2", "syntax", {"U+2212"}},
                         {"x = \xE9", "syntax", {"UTF-8", "\\xE9"}},
                         {"x = 1.0_dp", "syntax", {"1.0_dp"}},
                         {"x = 1e999", "syntax", {"range"}},
                         {"obsrve y ~ flat()", "syntax", {"'observe'"}},
                         {" # nothing", "syntax", {"no statements"}},
                         {"x ~ normal(0, 1,5)", "arguments", {"loc, scale"}},
                         {"y ~ flat()", "data_for_latent", {"observe y"}},
                         {"observe z ~ flat()", "missing_data", {"'z'"}},
                         {"x = y + [1, 2, 3]", "shape", {"[2]", "[3]"}},
                         {"x[1.5] ~ flat()", "shape", {"1.5"}},
                         {"x = y[g]", "index", {"y[g]", "from 0"}},
                         {"x = y[-1]", "index", {"from 0"}},
                         {"x = y[:3]", "index", {"from 0"}},
                         {"observe y ~ normal(y[g] > 0, 1)", "index", {"from 0"}},
                         {"observe gap ~ flat()", "not_finite", {"gap[1]", "where isfinite(gap)"}},
                         {"m ~ flat(); observe y ~ normal(m * gap, 1)", "not_finite", {"'y'", "gap[1]"}},
                         {"observe y ~ bernoulli(0.5)", "outside_support", {"y[1]", "from 0"}},
                         {"x ~ normal(0, y - 1)", "invalid_parameter", {"scale"}},
                         {"x ~ multi_normal(0, [[1, 2], [2, 1]])", "invalid_parameter", {"positive definite"}},
                         {"m ~ flat(); observe y ~ flat() where m", "mask", {"latent"}},
                         {"observe gap ~ ar1(0, 1, 1, 1) where isfinite(gap)", "mask", {"latent chain"}},
                         {"z[2, 3] ~ markov([1, 0], [eye(2), eye(2)])", "shape", {"ambiguous"}}}) {
    SCOPED_TRACE(each.text);
    expect_refusal([&] { api.graph(each.text, data); }, BSM_GRAPH_ERROR, each.reason, each.words);
  }
  EXPECT_STREQ(bsm_context_node(api.context()), "z");
}

TEST_F(Text, PastALimitItIsRefused) {
  EXPECT_EQ(value(std::string(256, '(') + "1" + std::string(256, ')')).numbers[0], 1);
  expect_refusal([&] { value(std::string(257, '(')); }, BSM_OVER_BUDGET, "nesting");
  expect_refusal([&] { api.graph("x[1, 1, 1, 1, 1, 1, 1, 1, 1] ~ flat()"); }, BSM_OVER_BUDGET, "rank");
  expect_refusal([&] { api.graph("x[50000] ~ flat(); e = x[:, None] * x"); }, BSM_OVER_BUDGET, "too_large");
  expect_refusal([&] { api.graph("x = 1" + std::string(64 << 20, ' ')); }, BSM_OVER_BUDGET, "text_size");
  api.call(bsm_context_set_option, "max_bytes", 1e6);
  expect_refusal([&] { api.graph("x[1e6] ~ flat()"); }, BSM_OVER_BUDGET, "max_bytes");
  expect_refusal([&] { api.collapse(api.graph("x[999] ~ normal(0, 1); constrain c: sum(x) ~ normal(0, 1)"), "x"); },
                 BSM_OVER_BUDGET, "max_bytes");
}

TEST_F(Text, APrintedGraphReadsBack) {
  const Data data{{"y", Numbers{1, NAN}}};
  const Graph graph =
      api.graph("m ~ normal(0, # wide\n  3) ; k = 2*m\nobserve y~normal(k,1) where isfinite(y)  # gaps", data);
  EXPECT_EQ(api.text(bsm_graph_text, api.collapse(graph, "m")),
            "m ~ normal(0, 3)\nk = 2*m\nobserve y~normal(k,1) where isfinite(y)\n# integrated out: m\n");
}

}  // namespace
}  // namespace harness
