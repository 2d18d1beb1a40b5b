#include <cmath>

#include "harness/expect.h"
#include "harness/lme4_data.h"
#include "harness/workloads.h"

namespace harness {
namespace {

class Fits : public Fixture {
 protected:
  Graph reduce(const Graph& graph, const char* held_back = nullptr, int32_t first_order = 0) {
    return api.make(bsm_graph_destroy, bsm_reduce, graph, held_back, first_order);
  }
  std::string remaining(const Graph& graph) {
    const Values values = api.values();
    const auto size = api.get<int64_t>(bsm_graph_size, graph, BSM_NATURAL_SPACE);
    api.call(bsm_graph_unravel, graph, Numbers(size).data(), size, values);
    return api.text(bsm_values_names, values);
  }

  struct Result {
    double deviance = 0;
    int32_t converged = 0;
    Owned<bsm_fit> fit;
    Values estimates;
  };
  Result fit(const Graph& graph, int32_t with_priors = 0, const Data& start = {}) {
    Result result{.fit = api.make(bsm_fit_destroy, bsm_optimise, graph, api.values(start), with_priors),
                  .estimates = api.values()};
    api.call(bsm_fit_result, result.fit, &result.deviance, &result.converged, nullptr);
    result.deviance *= -2;
    api.call(bsm_fit_estimates, result.fit, result.estimates);
    return result;
  }
  Numbers errors(const Result& result, const std::string& name) {
    const Values values = api.values();
    api.call(bsm_fit_standard_errors, result.fit, values);
    return api.read(values, name).numbers;
  }
};

TEST_F(Fits, ThePlanTakesWhatIsExactAndSaysWhyNotOfTheRest) {
  const Data data{{"y", Draws(1).uniforms(40, 1, 2)}, {"B", Draws(2).matrix(40, 3)}};
  for (const auto& [model, left, why] : std::vector<std::tuple<std::string, std::string, std::string>>{
           {"g ~ normal(1, 1); x[3] ~ normal(0, 1); observe y ~ normal(g * (B @ x), 1)", "g", "not affine"},
           {"a[3] ~ normal(0, 1); b[2] ~ normal(0, 1); c[2] ~ normal(0, 1); observe y ~ normal(B @ a * (sum(b) + "
            "sum(c)), 1)",
            "a", "not affine"},
           {"s ~ normal(0, 1); m ~ flat(); observe y ~ lognormal(m, exp(s))", "s", "taken to log space"},
           {"g ~ normal(0, 1); observe y ~ normal(exp(g), 0.05 * exp(g))", "g", "depends on the block"},
           {"m[2] ~ normal(0, 1); c ~ normal(0, 1); z[40] ~ bernoulli(0.5); observe y ~ normal(m[z], 1)", "m",
            "couple"},
           {"z[3] ~ bernoulli(0.5); x[3] ~ normal(0, 1); observe y ~ normal(B @ (z * x), 1)", "", "summed out"},
           {"z[40] ~ bernoulli(0.5); k ~ bernoulli(0.5); n ~ poisson(1); constrain c: sum(z) ~ normal(0, 1)", "n, z",
            "budget"}}) {
    const Graph reduced = reduce(api.graph(model, data));
    EXPECT_EQ(remaining(reduced), left) << model;
    expect_mentions(api.text(bsm_graph_report, reduced), {why});
  }
  const Graph asked = reduce(
      api.graph("g ~ normal(0, 1); z ~ bernoulli(0.5); observe y ~ normal(exp(g), 0.05 * exp(g))", data), "z", 1);
  EXPECT_EQ(api.get<int32_t>(bsm_graph_latent_fate, asked, "g"), BSM_COLLAPSED);
  EXPECT_EQ(api.get<int32_t>(bsm_graph_latent_fate, asked, "z"), BSM_REMAINS);
  expect_mentions(api.text(bsm_graph_report, asked), {"held back", "first order"});
}

TEST_F(Fits, WithNothingLeftTheAnswerIsTheEvidence) {
  double evidence = 0;
  const Graph proper =
      reduce(api.graph("z ~ bernoulli(0.3); m ~ normal(z, 0.4); observe y ~ lognormal(m, 0.3)", {{"y", 2}}));
  EXPECT_EQ(api.get<int32_t>(bsm_log_evidence, proper, &evidence), 0);
  const auto closed_form = [](double y) {
    return std::log(
        (0.7 * std::exp(log_normal(std::log(y), 0, 0.5)) + 0.3 * std::exp(log_normal(std::log(y), 1, 0.5))) / y);
  };
  expect_close(evidence, closed_form(2));
  expect_close(fit(proper).deviance, -2 * evidence);
  expect_close(api.log_joint(api.make(bsm_graph_destroy, bsm_graph_with_data, proper, api.values({{"y", 5}}))),
               closed_form(5));
  EXPECT_EQ(
      api.get<int32_t>(bsm_log_evidence,
                       reduce(api.graph("m ~ flat(); observe y ~ normal(m, 2)", {{"y", Numbers{1, 4}}})), &evidence),
      1);
  expect_close(evidence, log_normal(3, 0, std::sqrt(8)));
  expect_refusal([&] { api.get<int32_t>(bsm_log_evidence, api.graph("s ~ half_normal(1)"), &evidence); },
                 BSM_STRUCTURE_ERROR, "latents_remain");
}

TEST_F(Fits, SleepstudyMatchesLme4) {
  const Graph graph = api.graph(kSleepstudyModel, sleepstudy());
  const Result reml = fit(reduce(graph));
  EXPECT_EQ(reml.converged, 1);
  expect_close(reml.deviance, 1743.62827196, 1e-11);
  expect_close(api.read(reml.estimates, "tau").numbers, {24.7404476, 5.9221333}, 1e-5);
  expect_close(api.read(reml.estimates, "beta").numbers, {251.4051048, 10.4672860}, 1e-6);
  expect_close(errors(reml, "beta"), {6.8245558, 1.5457889}, 1e-5);
  const Result ml = fit(reduce(graph, "beta"));
  expect_close(ml.deviance, 1751.93934446, 1e-11);
  expect_close(api.read(ml.estimates, "rho").numbers, {0.08131997}, 1e-5);
  expect_close(errors(ml, "beta"), {6.6322764, 1.5022368}, 1e-5);
}

TEST_F(Fits, DyestuffMatchesLme4InAnyUnits) {
  for (const double unit : {1.0, 1e-8, 1e7}) {
    SCOPED_TRACE(unit);
    Data data = dyestuff();
    for (double& value : data["y"].numbers) value *= unit;
    const Graph graph = api.graph(kDyestuffModel, data);
    const Result reml = fit(reduce(graph));
    const Result ml = fit(reduce(graph, "mean"));
    EXPECT_EQ(reml.converged + ml.converged, 2);
    expect_close(reml.deviance, 319.654276842 + 58 * std::log(unit));
    expect_close(ml.deviance, 327.327059881 + 60 * std::log(unit));
    expect_close(api.read(ml.estimates, "sd").numbers[0] / unit, 37.2603462, 1e-5);
    expect_close(errors(ml, "mean")[0] / unit, 17.6945537, 1e-5);
  }
}

TEST_F(Fits, ModesAndErrorsAreInNaturalSpace) {
  const Result gamma = fit(api.graph("x ~ gamma(5, 2)"), 1);
  expect_close(api.read(gamma.estimates, "x").numbers, {2}, 1e-5);
  expect_close(errors(gamma, "x"), {1}, 1e-5);
  const Result shares = fit(api.graph("w[3] ~ dirichlet(9); observe k ~ categorical(w)", {{"k", Numbers{0, 1, 1, 2}}}));
  expect_close(api.read(shares.estimates, "w").numbers, {0.25, 0.5, 0.25}, 1e-5);
  expect_close(errors(shares, "w")[1], 0.25, 1e-5);
}

TEST_F(Fits, HardCasesEndHonestly) {
  const Result boundary =
      fit(reduce(api.graph(kDyestuffModel, {{"y", Tensor({6, 2}, {1, 3, 3, 1, 0, 4, 2, 2, 1, 3, 4, 0})}})));
  EXPECT_EQ(boundary.converged, 1);
  EXPECT_LT(api.read(boundary.estimates, "sd").numbers[0], 1e-3);
  EXPECT_EQ(fit(reduce(api.graph(kDyestuffModel, dyestuff())), 0, {{"sd", Numbers{1e-9, 50}}}).converged, 1);
  EXPECT_EQ(fit(api.graph("x ~ flat(); factor f = x")).converged, 0);
  const Result wide = fit(api.graph("x[300] ~ student_t(5, t, 1 + t / 100)", {{"t", ramp(300)}}), 1);
  expect_close(api.read(wide.estimates, "x").numbers, ramp(300), 1e-3);
  const Workload work = mixture(500, 2);
  EXPECT_EQ(fit(work.reduced(api), 1).converged, 1);
  api.call(
      bsm_context_set_progress, +[](void*, double) { return 1; }, nullptr);
  expect_refusal([&] { fit(work.reduced(api)); }, BSM_CANCELLED, "cancelled");
}

TEST_F(Fits, TheHessianDoesNotDependOnUnits) {
  for (const double scale : {1e-9, 1.0, 1e9}) {
    const auto evaluator =
        api.evaluator(api.graph("m ~ flat(); s ~ half_flat(); observe y ~ normal(m, s)", {{"y", 2 * scale}}));
    Numbers hessian = api.numbers(4, bsm_evaluator_hessian, evaluator, Numbers{0, scale}.data(), 2);
    for (double& entry : hessian) entry *= scale * scale;
    expect_close(hessian, {-1, -4, -4, -11}, 1e-6);
  }
}

}  // namespace
}  // namespace harness
