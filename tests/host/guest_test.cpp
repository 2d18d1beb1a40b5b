// The library as a guest in the host's process.
#include <cblas.h>
#include <pthread.h>
#include <spdlog/spdlog.h>
#include <sys/wait.h>

#include <cfenv>
#include <clocale>
#include <csignal>
#include <thread>

#include "harness/expect.h"
#include "harness/lme4_data.h"
#include "harness/workloads.h"

namespace harness {
namespace {

// Something of everything, large enough for OpenBLAS to use its threads.
std::string tour() {
  const Api api;
  api.call(
      bsm_context_set_logger, BSM_LOG_DEBUG, +[](void*, int32_t, const char*) {}, nullptr);
  api.call(bsm_context_set_option, "draws", 20.0);
  api.call(bsm_context_set_option, "warmup", 30.0);
  const auto posterior = api.make(bsm_posterior_destroy, bsm_infer, kSleepstudyModel, api.values(sleepstudy()), 1);
  const Graph dense = api.graph("s ~ flat(); K = eye(200) + s * 0.25; observe y ~ multi_normal(solve(K, y), K @ K)",
                                {{"y", Numbers(200, 1)}});
  const Graph nested =
      api.graph("s ~ flat(); factor f = " + std::string(255, '(') + "1 / 0 * 0 > log(-s)" + std::string(255, ')'));
  const Numbers values{value_at(api, dense, {1}), value_at(api, nested, {1}),
                       value_at(api, api.sum(api.graph("z[20] ~ markov([1, 0], eye(2))")), {})};
  return api.text(bsm_posterior_table, posterior, "beta") +
         std::string(reinterpret_cast<const char*>(values.data()), sizeof(double) * values.size());
}

TEST(Guest, LeavesTheProcessAsItWas) {
  const auto state = [] {
    std::vector<intptr_t> found{openblas_get_num_threads(), reinterpret_cast<intptr_t>(spdlog::default_logger_raw()),
                                spdlog::get_level()};
    spdlog::apply_all([&](const auto&) { found.push_back(1); });
    for (int signal = 1; signal < SIGRTMIN; ++signal) {
      struct sigaction action {};
      sigaction(signal, nullptr, &action);
      found.push_back(reinterpret_cast<intptr_t>(action.sa_handler));
    }
    return std::pair(found, std::string(std::setlocale(LC_ALL, nullptr)));
  };
  const auto before = state();
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  tour();
  EXPECT_EQ(testing::internal::GetCapturedStdout() + testing::internal::GetCapturedStderr(), "");
  EXPECT_EQ(state(), before);
}

TEST(Guest, TrapsAndRoundingChangeNothingAndAreKept) {
  const std::string plain = tour();
  constexpr int kTraps = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW;
  std::feclearexcept(FE_ALL_EXCEPT);
  std::fesetround(FE_UPWARD);
  feenableexcept(kTraps);
  const std::string trapping = tour();
  const std::vector<int> after{fegetexcept(), std::fegetround(), std::fetestexcept(kTraps)};
  std::fesetenv(FE_DFL_ENV);
  EXPECT_EQ(trapping, plain);
  EXPECT_EQ(after, (std::vector<int>{kTraps, FE_UPWARD, 0}));
}

TEST(Guest, TheHostsFlagsAreNeitherRaisedNorCleared) {
  const Api api;
  const Graph graph = api.graph("x ~ normal(0, 3); factor f = exp(-800 * x) - 1 / (x - 1)^2");
  const Values at = api.values({{"x", 1}});
  for (const int flags : {0, FE_OVERFLOW, FE_INEXACT | FE_UNDERFLOW}) {
    std::feclearexcept(FE_ALL_EXCEPT);
    fesetexcept(flags);
    api.get(bsm_log_joint, graph, at);
    EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT), flags);
  }
}

TEST(Guest, ADecimalCommaChangesNothing) {
  const std::string plain = tour();
  setenv("LOCPATH", LOCALE_FOLDER, 1);
  ASSERT_NE(std::setlocale(LC_NUMERIC, "de_DE.UTF-8"), nullptr);
  ASSERT_STREQ(std::localeconv()->decimal_point, ",");
  EXPECT_EQ(tour(), plain);
  std::setlocale(LC_NUMERIC, "C");
}

TEST(Guest, WorksOnASmallStack) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, size_t{256} << 10);
  std::string found;
  pthread_t thread{};
  const auto work = [](void* out) -> void* { return &(*static_cast<std::string*>(out) = tour()); };
  ASSERT_EQ(pthread_create(&thread, &attributes, work, &found), 0);
  pthread_join(thread, nullptr);
  pthread_attr_destroy(&attributes);
  EXPECT_EQ(found, tour());
}

TEST(Guest, WorksAfterFork) {
  const std::string before = tour();
  const pid_t child = fork();
  if (child == 0) _exit(tour() == before ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST(Guest, EmptyAndOddShapesNeverReachXerbla) {
  const Api api;
  testing::internal::CaptureStdout();
  for (const double n : {0, 1, 40}) {
    const Graph graph = api.graph(
        "s ~ flat(); x[n] ~ multi_normal(0, s * eye(n)); E = eye(40)[:n]\n"
        "constrain c: solve(s * eye(n), E @ transpose(E)) @ x ~ multi_normal_cholesky(0, cholesky(eye(n)))",
        {{"n", n}});
    expect_close(value_at(api, api.collapse(graph, "x"), {1}), n * log_normal(0, 0, std::sqrt(2)));
    const Term empty = api.term("x[" + std::to_string(static_cast<int>(n)) + "]", {}, {});
    EXPECT_EQ(api.numbers(static_cast<int64_t>(n * n), bsm_sqrtinfo_information, empty),
              Numbers(static_cast<size_t>(n * n)));
  }
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "");
}

TEST(Guest, HandlesOutliveWhatMadeThem) {
  const Workload work = grouped(100, 10);
  const auto evaluator = Api().evaluator(work.reduced(Api()));
  const auto block = Api().make(bsm_block_destroy, bsm_linear_operator, Api().graph("x ~ normal(3, 2)"), "x", nullptr,
                                nullptr, nullptr, 0, nullptr, 0, 0.0, 0);
  const Api api;
  EXPECT_EQ(api.evaluate(evaluator, work.point).value, value_at(api, work.reduced(api), work.point));
  expect_close(api.numbers(1, bsm_block_mean, block), {3});
}

// Runs each call with its first allocation failing, then its second, and so on until it succeeds.
class Starved : public Fixture {
 protected:
  void survive(const std::function<bsm_status()>& call) {
    bsm_status status = BSM_OUT_OF_MEMORY;
    for (int64_t successes = 0; status == BSM_OUT_OF_MEMORY; successes += 1 + successes / 300) {
      const bool starved = with_failing_allocation(successes, [&] { status = call(); });
      ASSERT_TRUE(status == BSM_OK || (starved && status == BSM_OUT_OF_MEMORY)) << bsm_context_message(api.context());
    }
  }
  template <class H, class Function, class... Arguments>
  Owned<H> make(void (*destroy)(H*), Function function, const Arguments&... arguments) {
    H* made = nullptr;
    survive([&] { return function(api.context(), arguments..., &made); });
    return {std::shared_ptr<H>(made, destroy)};
  }
  template <class Function, class... Arguments>
  void call(Function function, const Arguments&... arguments) {
    survive([&] { return function(api.context(), arguments...); });
  }
};

TEST_F(Starved, AFailedAllocationGivesAStatusAndHarmsNoHandle) {
  api.call(
      bsm_context_set_logger, BSM_LOG_INFO, +[](void*, int32_t, const char*) {}, nullptr);
  for (const char* option : {"draws", "warmup", "chains"}) api.call(bsm_context_set_option, option, 2.0);
  const char* model =
      "s ~ half_normal(1); z ~ bernoulli(0.4); x[10] ~ ar1(0, 1, 0.5, s); observe y ~ lognormal(x + z, s) where y > 1";
  const Values data = make(bsm_values_destroy, bsm_values_create);
  call(bsm_values_set_vector, data, "y", ramp(20, 1).data(), 10);
  const Graph graph = make(bsm_graph_destroy, bsm_graph_create, model, data);
  const Graph reduced = make(bsm_graph_destroy, bsm_reduce, graph, nullptr, 0);
  const Graph fresh = api.make(bsm_graph_destroy, bsm_reduce, api.graph(model, {{"y", ramp(10, 1)}}), nullptr, 0);
  EXPECT_EQ(api.evaluate(make(bsm_evaluator_destroy, bsm_evaluator_create, reduced, 0), {0.7}).value,
            value_at(api, fresh, {0.7}));
  call(bsm_posterior_marginals, reduced, api.values({{"s", 1}}), 65536, data);
  call(bsm_fit_standard_errors, make(bsm_fit_destroy, bsm_optimise, reduced, nullptr, 1), data);
  std::string table(4000, ' ');
  call(bsm_posterior_table, make(bsm_posterior_destroy, bsm_sample, reduced, nullptr, nullptr, 1), "s", table.data(),
       4000, nullptr);
  const Values at = api.values({{"s", 1}, {"z", 0}});
  const auto block = make(bsm_block_destroy, bsm_log_linear_operator, graph, "x", at, nullptr, nullptr, 0, nullptr, 0,
                          0.0, 0, nullptr);
  Numbers mean(10);
  call(bsm_block_apply, block, ramp(10).data(), 10, mean.data(), 10);
  call(bsm_block_mean, block, mean.data(), 10);
  const Term term = make(bsm_sqrtinfo_destroy, bsm_block_compress, block, 1);
  expect_close(api.numbers(10, bsm_sqrtinfo_mean, make(bsm_sqrtinfo_destroy, bsm_sqrtinfo_combine, term, term)), mean);
}

}  // namespace
}  // namespace harness
