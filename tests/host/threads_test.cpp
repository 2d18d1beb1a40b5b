// What ThreadSanitizer is run on.
#include <thread>

#include "harness/expect.h"
#include "harness/workloads.h"

namespace harness {
namespace {

TEST(Threads, ShareGraphsAndTerms) {
  const Api api;
  const Term term = api.term("x[2]", {1, 2, 3, 5}, {1, 1});
  for (const Workload& work : {scaled(100, 6), slopes(100, 12), hidden_markov(50, 3)}) {
    const Graph graph = api.graph(work.model, work.data);
    const Graph reduced = work.reduce(api, graph);
    const auto use = [&](Numbers& found) {
      const Api own;
      own.call(bsm_context_set_option, "threads", 2.0);
      for (const char* option : {"draws", "warmup"}) own.call(bsm_context_set_option, option, 5.0);
      const auto posterior = own.make(bsm_posterior_destroy, bsm_sample, reduced, nullptr, nullptr, 1);
      found = {value_at(own, reduced, work.point), value_at(own, work.reduce(own, graph), work.point), 0,
               own.log_prob(own.marginalise(own.combine(term, term), "x")),
               static_cast<double>(own.text(bsm_graph_text, reduced).size())};
      own.call(bsm_posterior_summary, posterior, "lp__", "mean", &found[2], 1, BSM_ROW_MAJOR);
    };
    std::vector<Numbers> results(3);
    {
      std::vector<std::jthread> threads;
      for (Numbers& found : results) threads.emplace_back(use, std::ref(found));
    }
    EXPECT_EQ(results[0], results[1]);
    EXPECT_EQ(results[0], results[2]);
  }
}

}  // namespace
}  // namespace harness
