#include "inference/sample.h"

#include <atomic>
#include <chrono>
#include <future>
#include <system_error>

#include "inference/recovery.h"
#include "inference/warmup.h"

namespace bsm {
namespace {

constexpr int64_t kProgressSteps = 1000;

class Sampling {
 public:
  Sampling(const GraphPtr& graph, const Values& start, const SampleOptions& options, const Progress& progress,
           MemoryLimit memory)
      : graph_(graph),
        options_(options),
        progress_(progress),
        memory_(memory),
        start_(given_start(*graph, start, memory)),
        warmup_(start_.empty() ? 0 : options.warmup),
        failures_(options.chains) {
    posterior_ = {.variables = recovered_variables(graph, options.names),
                  .sampled = names_of(graph->latents()),
                  .chains = {},
                  .warmup = warmup_,
                  .max_depth = options.max_depth,
                  .seed = options.seed,
                  .first_order = graph->first_order};
    const auto draws = static_cast<double>(options.chains) * static_cast<double>(options.draws);
    memory.require_doubles(draws * static_cast<double>(posterior_.width() + std::ssize(kSamplerColumns)),
                           "keeping every draw of these nodes");
    if (options.dense_metric)
      memory.require_doubles(
          3 * static_cast<double>(options.threads * element_count({std::ssize(start_), std::ssize(start_)})),
          "a dense metric");
    posterior_.chains.resize(options.chains);
  }

  Posterior run() {
    {
      // A future's destructor waits for its thread.
      std::vector<std::future<void>> helpers;
      try {
        for (int64_t i = 1; i < std::min(options_.threads, options_.chains); ++i)
          helpers.push_back(std::async(std::launch::async, [&] { work(false); }));
        work(true);
        for (const std::future<void>& helper : helpers) {
          while (helper.wait_for(std::chrono::milliseconds(20)) != std::future_status::ready) report();
        }
      } catch (const std::system_error&) {
        stop_ = true;
        refuse(Status::kOutOfMemory, "thread", "", "a thread could not be started; lower the option 'threads'");
      } catch (...) {
        stop_ = true;
        throw;
      }
    }
    for (const std::exception_ptr& failure : failures_) {
      if (failure) std::rethrow_exception(failure);
    }
    report();
    posterior_.cancelled = done_ < total();
    return std::move(posterior_);
  }

 private:
  int64_t total() const { return options_.chains * (warmup_ + options_.draws); }

  void report() {
    const int64_t steps = done_ * kProgressSteps / total();
    if (progress_ && !stop_ && std::exchange(reported_, steps) != steps &&
        !progress_(static_cast<double>(steps) / kProgressSteps))
      stop_ = true;
  }

  void work(bool reports) noexcept {
    std::optional<Evaluator> evaluator;
    std::optional<Recovery> recovery;
    for (int64_t chain = next_chain_++; chain < options_.chains && !stop_; chain = next_chain_++) {
      try {
        if (!evaluator) {
          evaluator.emplace(graph_->working_copy(memory_), EvaluatorOptions{.space = Space::kUnconstrained});
          recovery.emplace(graph_, posterior_.variables, memory_);
        }
        run_chain(chain, *evaluator, *recovery, reports);
      } catch (...) {
        failures_[chain] = std::current_exception();
        stop_ = true;
      }
    }
  }

  void run_chain(int64_t number, Evaluator& evaluator, Recovery& recovery, bool reports) {
    const auto advanced = [&] {
      done_.fetch_add(1, std::memory_order_relaxed);
      if (reports) report();
    };
    // Recovery has a stream of its own, so that what is kept does not change the chain.
    Random random(options_.seed, 2 * number);
    Random recovery_random(options_.seed, 2 * number + 1);
    Nuts nuts(evaluator, find_start(evaluator, start_, 2, random), options_.max_depth, random);
    const double fixed_density = start_.empty() ? evaluator.log_density(nullptr, nullptr) : 0;
    double step = 0;
    if (!start_.empty()) {
      Warmup warmup(nuts, warmup_, options_.target_acceptance, options_.dense_metric);
      for (int64_t i = 0; i < warmup_ && !stop_; ++i, advanced()) warmup.advance();
      step = warmup.step_size();
    }
    Chain& chain = posterior_.chains[number];
    const int64_t width = posterior_.width();
    chain.draws.reserve(options_.draws * width);
    for (int64_t i = 0; i < options_.draws && !stop_; ++i, advanced()) {
      // With nothing left to sample, the draws are exact and independent.
      chain.transitions.push_back(start_.empty() ? Transition{fixed_density, 1, 0, 0, 0, 0, -fixed_density}
                                                 : nuts.move(step));
      chain.draws.resize(chain.draws.size() + width);
      recovery.draw(nuts.position(), recovery_random, chain.draws.data() + i * width);
    }
  }

  const GraphPtr& graph_;
  const SampleOptions& options_;
  const Progress& progress_;
  MemoryLimit memory_;
  std::vector<double> start_;
  int64_t warmup_;
  Posterior posterior_;
  std::vector<std::exception_ptr> failures_;
  std::atomic<int64_t> next_chain_ = 0;
  std::atomic<int64_t> done_ = 0;
  std::atomic<bool> stop_ = false;
  int64_t reported_ = -1;
};

}  // namespace

Posterior sample(const GraphPtr& graph, const Values& start, const SampleOptions& options, const Progress& progress,
                 MemoryLimit memory) {
  return Sampling(graph, start, options, progress, memory).run();
}

}  // namespace bsm
