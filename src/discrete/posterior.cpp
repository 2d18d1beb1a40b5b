#include "discrete/posterior.h"

#include <algorithm>
#include <cmath>

#include "discrete/sum.h"
#include "graph/evaluator.h"

namespace bsm {
namespace {

// Room for every site's posterior: the tables, and where each site's starts among them.
struct MarginalLayout {
  MarginalLayout(std::vector<Variable> latents, const Indices& states, MemoryLimit memory)
      : tables(std::move(latents)) {
    int64_t size = 0;
    for (Variable& table : tables) {
      const auto own = std::span(states).subspan(firsts.size(), element_count(table.shape));
      table.shape.push_back(own.empty() ? 0 : std::ranges::max(own));
      check_rank(std::ssize(table.shape));
      for (size_t i = 0; i < own.size(); ++i) firsts.push_back(std::exchange(size, size + table.shape.back()));
    }
    memory.require_doubles(2 * static_cast<double>(total_size(tables)), "the marginals");
    numbers.resize(size);
  }

  std::vector<Variable> tables;
  Shape firsts;
  std::vector<double> numbers;
};

}  // namespace

void refuse_impossible_evidence() {
  refuse(Status::kDomainError, "impossible", "", "the evidence is impossible, so there is no posterior");
}

DiscretePosterior::DiscretePosterior(const GraphPtr& graph, const Values& at, int64_t budget, MemoryLimit memory)
    : memory_(memory) {
  Graph work = sum_discrete(graph, budget, memory)->working_copy(memory);
  const std::vector<double> point = work.point(at);
  latents_ = work.summed.latents;
  if (!latents_.empty()) {
    runner_.emplace(work.pool.at(work.summed.call), work.latent_inputs(), false).run(point.data());
    states_ = runner_->kernel<TableSum>().plan().states;
    // The rest of the density need not take the sum again, unless it has a failure to explain.
    if (const double sum = runner_->result()[0]; std::isfinite(sum)) {
      const Id known = work.pool.number(sum).id;
      for (Node& node : work.nodes) std::ranges::replace(node.terms, work.summed.call, known);
    }
  }
  log_likelihood_ = Evaluator(std::move(work), {.gradient = false}).log_density(point.data(), nullptr);
  if (log_likelihood_ == -kInfinity) refuse_impossible_evidence();
}

Values DiscretePosterior::marginals() {
  MarginalLayout layout(latents_, states_, memory_);
  if (runner_) runner_->kernel<TableSum>().posteriors(layout.firsts, layout.numbers.data());
  return unravel(layout.tables, layout.numbers.data());
}

std::pair<Values, double> DiscretePosterior::most_probable() {
  std::vector<double> states(states_.size());
  const double below_sum =
      runner_ ? runner_->kernel<TableSum>().most_probable(states.data()) - runner_->result()[0] : 0;
  return {unravel(latents_, states.data()), log_likelihood_ + below_sum};
}

Values DiscretePosterior::draws(int64_t seed, int64_t count) {
  std::vector<Variable> stacked = latents_;
  for (Variable& latent : stacked) check_rank(std::ssize(latent.shape = joined({count}, latent.shape)));
  memory_.require_doubles(2 * static_cast<double>(total_size(stacked)), "the draws");
  std::vector<double> numbers(total_size(stacked));
  std::vector<double> one(states_.size());
  Random random(seed);
  for (int64_t draw = 0; draw < count && runner_; ++draw) {
    runner_->kernel<TableSum>().draw(random, one.data());
    int64_t first = 0;
    for (const Variable& latent : latents_) {
      const int64_t size = element_count(latent.shape);
      std::copy_n(one.begin() + first, size, numbers.begin() + first * count + draw * size);
      first += size;
    }
  }
  return unravel(stacked, numbers.data());
}

Enumeration enumerate(const GraphPtr& graph, const Values& at, int64_t budget, MemoryLimit memory) {
  Graph work = before_sum(graph)->working_copy(memory);
  const Sites sites(work);
  const StateCount count(sites.states, iota(sites.count()));
  if (count.saturated > std::min(budget, INT64_MAX - 1))
    refuse(Status::kOverBudget, "states", "", "there are {} assignments; the budget is {}", count.text(), budget);
  Values all = at;
  for (const Node* node : sites.nodes) {
    if (!all.try_emplace(node->name, node->shape, Buffer(element_count(node->shape))).second) {
      refuse(Status::kGraphError, "not_latent", node->name, "'{}' is being summed, so it takes no value", node->name);
    }
  }
  std::vector<double> point = work.point(all);
  const Indices places = columns_among(sites.latents(), work.latents());
  MarginalLayout layout(sites.latents(), sites.states, memory);
  Evaluator evaluator(std::move(work), {.gradient = false});
  double peak = -kInfinity;
  double total = 0;
  for (int64_t assignment = 0; assignment < count.saturated; ++assignment) {
    for (int64_t site = 0, rest = assignment; site < sites.count(); rest /= sites.states[site++])
      point[places[site]] = static_cast<double>(rest % sites.states[site]);
    const double value = evaluator.log_density(point.data(), nullptr);
    if (value == -kInfinity) continue;
    if (value > peak) {
      const double shrink = std::exp(std::exchange(peak, value) - value);
      total *= shrink;
      for (double& share : layout.numbers) share *= shrink;
    }
    const double weight = std::exp(value - peak);
    total += weight;
    for (int32_t site = 0; site < sites.count(); ++site)
      layout.numbers[layout.firsts[site] + static_cast<int64_t>(point[places[site]])] += weight;
  }
  if (total == 0) return {-kInfinity, {}};
  for (double& share : layout.numbers) share /= total;
  return {peak + std::log(total), unravel(layout.tables, layout.numbers.data())};
}

}  // namespace bsm
