#include "discrete/table_sum.h"

#include <algorithm>
#include <cmath>

#include "expr/build.h"

namespace bsm {
namespace {

class TableSumOperation final : public Operation {
 public:
  explicit TableSumOperation(std::shared_ptr<const TablePlan> plan) : Operation("sum"), plan_(std::move(plan)) {}
  std::unique_ptr<Kernel> kernel(Expr /*node*/, const std::vector<bool>& /*wanted*/) const override {
    return std::make_unique<TableSum>(plan_);
  }

 private:
  std::shared_ptr<const TablePlan> plan_;
};

// The place of these states in a step's message, in row-major order.
int64_t message_entry(const TablePlan& plan, int32_t step, const Indices& states) {
  int64_t entry = 0;
  for (const int32_t site : plan.steps[step].subspan(1)) entry = entry * plan.states[site] + states[site];
  return entry;
}

}  // namespace

Expr sum_tables(std::shared_ptr<const TablePlan> plan, const Exprs& operands) {
  return call(std::make_shared<TableSumOperation>(std::move(plan)), operands, {});
}

TableSum::TableSum(std::shared_ptr<const TablePlan> plan)
    : plan_(std::move(plan)),
      messages_(plan_->message_cells),
      message_adjoints_(plan_->message_cells),
      chances_(plan_->chances) {
  int64_t registers = 0;
  for (const auto& stage : plan_->stages) {
    const auto* run = std::get_if<TableRun>(&stage);
    if (run != nullptr) runs_.emplace_back(*run);
    registers =
        std::max(registers, run != nullptr ? run_registers(*run) : batch_registers(std::get<TableBatch>(stage)));
  }
  registers_ = Buffer(registers);
}

void TableSum::forward(Ports in, double* out) {
  in_ = in;
  *out = sum_stages({});
}

double TableSum::sum_stages(const PivotPosteriors& posteriors) {
  // Only the stages before the last ones have messages that anything is sent back to.
  if (plan_->stages.size() > 1) std::fill_n(message_adjoints_.data(), message_adjoints_.size(), 0.0);
  for (size_t i = 0; i < in_.size(); ++i) {
    if (in_[i].adjoint != nullptr && !plan_->read_once[i]) std::fill_n(in_[i].adjoint, plan_->operand_sizes[i], 0.0);
  }
  double total = 0;
  auto memory = runs_.begin();
  for (const auto& stage : plan_->stages) {
    if (const auto* run = std::get_if<TableRun>(&stage)) {
      sum_run(*run, spaces(), *memory++, messages_.data(), registers_.data());
    } else {
      total += sum_batch(std::get<TableBatch>(stage), spaces(), messages_.data(), registers_.data(), posteriors);
    }
  }
  return total;
}

void TableSum::pull_back(const PivotPosteriors& posteriors) {
  auto memory = runs_.rbegin();
  for (auto stage = plan_->stages.rbegin(); stage != plan_->stages.rend(); ++stage) {
    if (const auto* run = std::get_if<TableRun>(&*stage)) {
      pull_back_run(*run, spaces(), *memory++, registers_.data(), posteriors);
    } else {
      pull_back_batch(std::get<TableBatch>(*stage), spaces(), registers_.data(), posteriors);
    }
  }
}

void TableSum::backward(Ports in, const double* /*out*/, const double* seed) {
  pull_back({});
  for (size_t i = 0; i < in.size() && *seed != 1; ++i) {
    for (int64_t j = 0; in[i].adjoint != nullptr && j < plan_->operand_sizes[i]; ++j) in[i].adjoint[j] *= *seed;
  }
}

void TableSum::posteriors(const Shape& firsts, double* out) {
  Shape by_step;
  for (int32_t step = 0; step < plan_->steps.size(); ++step) by_step.push_back(firsts[plan_->steps[step][0]]);
  sum_stages({out, by_step.data()});
  pull_back({out, by_step.data()});
}

// The sum of the step's factors of the model, of those with at least this many sites.
double TableSum::model_entry(int32_t step, const Indices& states, size_t fewest_sites) const {
  const TableFactors& factors = plan_->factors;
  double total = 0;
  for (const int32_t factor : plan_->step_factors[step]) {
    const std::span<const int32_t> sites = factors.sites[factor];
    if (sites.size() < fewest_sites) continue;
    int64_t place = factors.firsts[factor];
    for (size_t j = 0; j < sites.size(); ++j)
      place += int64_t{states[sites[j]]} * factors.strides[factors.sites.start(factor) + j];
    total += in_[factors.spaces[factor]].value[place];
  }
  return total;
}

void TableSum::draw(Random& random, double* out) {
  const TablePlan& plan = *plan_;
  Indices states(plan.states.size());
  std::vector<double> weights;
  // In a run, the tables over the pivot alone are in its kept weights already.
  const auto draw_step = [&](int32_t step, const double* kept, bool kept_in_logs) {
    const int32_t pivot = plan.steps[step][0];
    const size_t fewest = kept != nullptr ? 2 : 1;
    weights.resize(plan.states[pivot]);
    for (int32_t& state = states[pivot]; state < plan.states[pivot]; ++state) {
      double& weight = weights[state] = model_entry(step, states, fewest);
      if (kept != nullptr) weight += kept_in_logs ? kept[state] : std::log(kept[state]);
      for (const int32_t child : plan.step_children[step]) {
        if (plan.steps[child].size() > fewest)
          weight +=
              messages_[plan.messages[child].first + message_entry(plan, child, states) * plan.messages[child].second];
      }
    }
    const double peak = std::ranges::max(weights);
    for (double& weight : weights) weight = std::exp(weight - peak);
    out[pivot] = states[pivot] = static_cast<int32_t>(random.category(weights.data(), std::ssize(weights)));
  };
  auto memory = runs_.rbegin();
  for (auto stage = plan.stages.rbegin(); stage != plan.stages.rend(); ++stage) {
    if (const auto* run = std::get_if<TableRun>(&*stage)) {
      for (int32_t t = run->length - 1; t >= 0; --t)
        draw_step(run->first_step + t, memory->weights.data() + int64_t{t} * run->states, memory->in_logs[t] != 0);
      ++memory;
    } else {
      for (const int32_t step : std::get<TableBatch>(*stage).steps) draw_step(step, nullptr, false);
    }
  }
}

double TableSum::most_probable(double* out) const {
  const TablePlan& plan = *plan_;
  Indices states(plan.states.size());
  Shape firsts;
  std::vector<double> maxima;
  // Leaves the pivot in its best state, given its separator's.
  const auto best = [&](int32_t step) {
    const int32_t pivot = plan.steps[step][0];
    std::pair<double, int32_t> top{-kInfinity, 0};
    for (int32_t& state = states[pivot] = 0; state < plan.states[pivot]; ++state) {
      double value = model_entry(step, states, 1);
      for (const int32_t child : plan.step_children[step])
        value += maxima[firsts[child] + message_entry(plan, child, states)];
      if (value > top.first) top = {value, state};
    }
    states[pivot] = top.second;
    return top.first;
  };
  for (int32_t step = 0; step < plan.steps.size(); ++step) {
    firsts.push_back(std::ssize(maxima));
    const std::span<const int32_t> separator = plan.steps[step].subspan(1);
    for (bool more = true; more;) {
      maxima.push_back(best(step));
      more = false;
      for (auto site = separator.rbegin(); site != separator.rend() && !more; ++site)
        more = (states[*site] = (states[*site] + 1) % plan.states[*site]) > 0;
    }
  }
  double total = 0;
  for (int32_t step = plan.steps.size() - 1; step >= 0; --step) {
    const double value = best(step);
    if (plan.steps[step].size() == 1) total += value;
  }
  std::ranges::copy(states, out);
  return total;
}

}  // namespace bsm
