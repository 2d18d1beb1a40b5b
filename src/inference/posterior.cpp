#include "inference/posterior.h"

#include <algorithm>
#include <cmath>

namespace bsm {
namespace {

constexpr double kLargestRHat = 1.01;
constexpr double kFewestEffectivePerChain = 100;

}  // namespace

Posterior::Quantity Posterior::quantity(std::string_view name) const {
  const auto found = std::ranges::find(variables, name, &Variable::name);
  if (found != variables.end()) return {*found, total_size({variables.begin(), found})};
  for (const auto& [column, member] : kSamplerColumns) {
    if (name == column) return {{column, {}}, 0, member};
  }
  refuse(Status::kGraphError, "unknown_name", name, "the posterior has no draws of '{}'{}", name,
         suggestion(name, names_of(variables)));
}

double Posterior::value(const Quantity& quantity, int64_t chain, int64_t draw, int64_t element) const {
  const Chain& own = chains[chain];
  if (quantity.of_sampler != nullptr) return own.transitions[draw].*quantity.of_sampler;
  return own.draws[draw * (own.draws.size() / own.transitions.size()) + quantity.first + element];
}

Series Posterior::series(const Quantity& quantity, int64_t element) const {
  Series result;
  for (int64_t chain = 0; chain < std::ssize(chains); ++chain) {
    if (chains[chain].transitions.empty()) continue;
    std::vector<double>& draws = result.emplace_back(chains[chain].transitions.size());
    for (int64_t draw = 0; draw < std::ssize(draws); ++draw) draws[draw] = value(quantity, chain, draw, element);
  }
  return result;
}

int64_t Posterior::divergences() const {
  int64_t count = 0;
  for (const Chain& chain : chains) count += std::ranges::count(chain.transitions, 1.0, &Transition::divergent);
  return count;
}

Names Posterior::doubts() const {
  Names found;
  if (cancelled) found.emplace_back("the run was cancelled");
  if (const int64_t count = divergences())
    found.push_back(fmt::format("{} transition{} diverged", count, count == 1 ? "" : "s"));
  std::pair<double, std::string> worst_r_hat{kLargestRHat, ""};
  std::pair<double, std::string> worst_size{kFewestEffectivePerChain * static_cast<double>(chains.size()), ""};
  bool moved = sampled.empty();
  for (const std::string& name : sampled) {
    const Quantity each = quantity(name);
    for (int64_t element = 0; element < element_count(each.variable.shape); ++element) {
      const Series draws = series(each, element);
      // A constant, such as a correlation factor's corner, has no R-hat.
      const double reduction = r_hat(draws);
      if (std::isnan(reduction)) continue;
      moved = true;
      const double size = std::min(bulk_size(draws), tail_size(draws));
      if (reduction > worst_r_hat.first) worst_r_hat = {reduction, element_text(name, each.variable.shape, element)};
      if (size < worst_size.first) worst_size = {size, element_text(name, each.variable.shape, element)};
    }
  }
  if (!moved && !cancelled) found.emplace_back("the chains are too short, or never moved");
  if (!worst_r_hat.second.empty())
    found.push_back(fmt::format("R-hat of {} is {:.3f}", worst_r_hat.second, worst_r_hat.first));
  if (!worst_size.second.empty())
    found.push_back(fmt::format("{} has only {:.0f} effective draws", worst_size.second, worst_size.first));
  return found;
}

std::string Posterior::table(const Names& names) const {
  std::vector<std::pair<std::string, std::string>> rows{
      {"", fmt::format("{:>11}{:>11}{:>11}{:>11}{:>11}{:>7}{:>10}{:>10}", "mean", "sd", "5%", "50%", "95%", "r_hat",
                       "ess_bulk", "ess_tail")}};
  size_t widest = 0;
  for (const std::string& name : names.empty() ? names_of(variables) : names) {
    const Quantity each = quantity(name);
    for (int64_t element = 0; element < element_count(each.variable.shape); ++element) {
      const Series draws = series(each, element);
      rows.emplace_back(
          element_text(name, each.variable.shape, element),
          fmt::format(" {:>#10.4g} {:>#10.4g} {:>#10.4g} {:>#10.4g} {:>#10.4g} {:>6.3f} {:>9.0f} {:>9.0f}",
                      mean_of(draws), deviation_of(draws), quantile_of(draws, 0.05), quantile_of(draws, 0.5),
                      quantile_of(draws, 0.95), r_hat(draws), bulk_size(draws), tail_size(draws)));
      widest = std::max(widest, rows.back().first.size());
    }
  }
  std::string text;
  for (const auto& [label, numbers] : rows) text += fmt::format("{:<{}}{}\n", label, widest, numbers);
  if (const Names found = doubts(); !found.empty()) text += fmt::format("Not converged: {}.\n", join_names(found));
  if (first_order) text += fmt::format("Note: {}.\n", kFirstOrderNotice);
  return text;
}

}  // namespace bsm
