#include "discrete/structure.h"

#include <algorithm>

#include "discrete/table_sum.h"
#include "discrete/tabulate.h"
#include "expr/build.h"
#include "expr/factored.h"
#include "expr/operations.h"

namespace bsm {
namespace {

// Brings the marks up to date with the pool.
void extend(std::vector<bool>& dependent, const Pool& pool) {
  for (auto id = static_cast<Id>(dependent.size()); id < pool.size(); ++id) {
    dependent.push_back(std::ranges::any_of(pool[id].inputs, [&](Id input) { return dependent[input]; }));
  }
}

// The scopes in order of first use, and each element's place among them.
std::pair<Indices, Indices> distinct(const Indices& scopes) {
  if (std::ranges::adjacent_find(scopes, std::greater_equal()) == scopes.end()) return {scopes, {}};
  std::unordered_map<int32_t, int32_t> places;
  std::pair<Indices, Indices> result;
  for (const int32_t scope : scopes) {
    const auto [entry, fresh] = places.try_emplace(scope, static_cast<int32_t>(places.size()));
    if (fresh) result.first.push_back(scope);
    result.second.push_back(entry->second);
  }
  return result;
}

// Arrays whose elements add up to the same total, with sums opened so that their parts keep their own scopes.
Exprs opened(Expr term, const std::vector<bool>& dependent) {
  Exprs parts;
  std::vector<std::pair<Expr, Expr>> pending{
      {term, term.pool->number(1)}};  // an array, and the scalar that multiplies it
  for (int64_t steps = 0; !pending.empty(); ++steps) {
    const auto [a, factor] = pending.back();
    pending.pop_back();
    const auto push = [&, a = a](size_t operand, Expr by) {
      const int64_t repeats = std::max<int64_t>(a.size() / a.input(operand).size(), 1);
      pending.emplace_back(a.input(operand), by * static_cast<double>(repeats));
    };
    const bool whole = a->kind == Kind::kReduce || a->kind == Kind::kBroadcast ||
                       (a->kind == Kind::kView && a.size() == a.input(0).size());
    const auto is_scale = [&, a = a](size_t operand) {
      return a.input(operand).size() == 1 && !dependent[a->inputs[operand]];
    };
    // Shared sums could be walked for ever.
    if (!dependent[a.id] || steps > 4 * int64_t{a.pool->size()}) {
      parts.push_back(a * factor);
    } else if (whole || is_map(a, Fn::kNegate)) {
      push(0, whole ? factor : -factor);
    } else if (is_map(a, Fn::kAdd) || is_map(a, Fn::kSubtract)) {
      push(0, factor);
      push(1, a->function == Fn::kAdd ? factor : -factor);
    } else if ((is_map(a, Fn::kMultiply) || is_map(a, Fn::kDivide)) && is_scale(1)) {
      push(0, map(a->function, {factor, a.input(1)}));
    } else if (is_map(a, Fn::kMultiply) && is_scale(0)) {
      push(1, factor * a.input(0));
    } else if (a.size() == 1 && a->kind == Kind::kCall && a->operation->name() == "@") {
      parts.push_back(flatten(a.input(0)) * flatten(a.input(1)) * factor);
    } else {
      parts.push_back(a * factor);
    }
  }
  return parts;
}

}  // namespace

DiscreteStructure::DiscreteStructure(const Graph& graph, const Names& left_out)
    : graph_(graph),
      sites_(graph, left_out),
      dependent_(dependents_of(graph, sites_.nodes)),
      scopes_(sites_, dependent_) {
  Pool& pool = graph.pool;
  for (const Node& node : graph.nodes) {
    if (node.kind == NodeKind::kDeterministic || !mentions(node, dependent_)) continue;
    checks_.insert(checks_.end(), node.checks.begin(), node.checks.end());
    Exprs terms =
        sites_.first_site.contains(node.value) && node.is_latent() ? pool.at(node.terms) : guarded_terms(pool, node);
    if (node.kind == NodeKind::kFactor) terms = opened(terms[0], dependent_);
    // A Gaussian's square reads whatever its normaliser does, so one table serves both.
    for (size_t i = 0; i < node.gaussian.size(); ++i) terms[i] = terms[2 * i] + terms[2 * i + 1];
    terms.resize(terms.size() - node.gaussian.size());
    extend(dependent_, pool);
    for (const Expr term : terms) {
      if (!dependent_[term.id]) {
        plain_terms_.push_back(term);
      } else if (!add_chosen(term)) {
        terms_.push_back(term);
      }
    }
  }
  extend(dependent_, pool);
  term_scopes_ = scopes_.of(terms_);
  FactorGraph factor_graph(sites_.count());
  for (int32_t factor = 0; factor < factors_.size(); ++factor) factor_graph.add_factor(factors_.sites[factor]);
  for (const auto& scopes : term_scopes_) {
    for (size_t i = 0; i < scopes->size(); ++i) {
      if (i == 0 || (*scopes)[i] != (*scopes)[i - 1]) factor_graph.add_factor(scopes_.sites_of((*scopes)[i]));
    }
  }
  order_ = order_for_tables(std::move(factor_graph), sites_.states);
  if (order_.largest_step >= 0) largest_ = StateCount(sites_.states, order_.ordering.steps[order_.largest_step]);
}

double DiscreteStructure::work() const {
  double entries = 0;
  for (int32_t step = 0; step < order_.ordering.steps.size(); ++step)
    entries += static_cast<double>(StateCount(sites_.states, order_.ordering.steps[step]).saturated);
  return entries;
}

void DiscreteStructure::require_within(int64_t budget) const {
  if (largest_.saturated <= std::min(budget, INT64_MAX - 1)) return;
  const auto [name, element] = element_at(sites_.latents(), order_.ordering.steps[order_.largest_step][0]);
  refuse(Status::kOverBudget, "states", name, "summing {} needs a table of {} states; the budget is {}", element,
         largest_.text(), budget);
}

// A choice among fixed options by sites is a table as it stands, and one that many elements can share.
bool DiscreteStructure::add_chosen(Expr term) {
  if (!is_choice(term) || dependent_[term->inputs[0]]) return false;
  const Expr options = term.input(0);
  const int64_t count = std::ssize(term->inputs) - 1;
  const Shape choices = last_axes(options.shape(), count);
  std::vector<Indices> chosen_by;
  for (int64_t axis = 0; axis < count; ++axis) {
    Factored index = factored(term.input(axis + 1));
    const auto first = sites_.first_site.find(index.source.id);
    if (first == sites_.first_site.end() || uniform_value(index.constant) != 1) return false;
    index.index.resize(term.size());
    for (int32_t i = 0; i < term.size(); ++i) {
      const bool hole = index.index[i] < 0;
      const int32_t site = index.index[i] += first->second;
      const bool repeated = std::ranges::any_of(chosen_by, [&](const Indices& earlier) { return earlier[i] == site; });
      if (hole || repeated || sites_.states[site] > choices[axis] || sites_.states[site] == 1) return false;
    }
    chosen_by.push_back(std::move(index.index));
  }
  const Shape wide_strides = broadcast_strides(choices, choices);
  const Indices strides(wide_strides.begin(), wide_strides.end());
  const Indices rows = broadcast_indices(without_last(options.shape(), count), term.shape());
  const int64_t row_size = element_count(choices);
  Indices sites(count);
  for (int32_t i = 0; i < term.size(); ++i) {
    for (int64_t axis = 0; axis < count; ++axis) sites[axis] = chosen_by[axis][i];
    factors_.add(static_cast<int32_t>(operands_.size()), rows[i] * row_size, sites, strides);
  }
  operands_.push_back(options);
  return true;
}

void DiscreteStructure::add_tabulated(Expr term, const Indices& scopes, const Indices& position, Node& evidence) {
  // Elements of one scope are added up before they reach a table.
  auto [own_scopes, places] = distinct(scopes);
  if (own_scopes.size() < scopes.size()) term = scatter(term, std::move(places), {std::ssize(own_scopes)});
  extend(dependent_, graph_.pool);
  const Colouring colouring(sites_, scopes_, own_scopes, position);
  const Table table = tabulate(term, sites_, dependent_, colouring);
  const Shape colour_strides = broadcast_strides(colouring.states, colouring.states);
  Indices strides;
  for (int32_t i = 0; i < std::ssize(own_scopes); ++i) {
    const int32_t first = table.element.empty() ? i : table.element[i];
    const std::span<const int32_t> sites = scopes_.sites_of(own_scopes[i]);
    strides.clear();
    for (const int32_t site : sites)
      strides.push_back(static_cast<int32_t>(colour_strides[colouring.colour_of(site)] * table.values.shape()[1]));
    if (sites.empty()) {
      evidence.terms.push_back(view(table.values, first, {}).id);
    } else {
      factors_.add(static_cast<int32_t>(operands_.size()), first, sites, strides);
    }
  }
  operands_.push_back(table.values);
}

// A rule must hold in every state.
Expr DiscreteStructure::tabulated_check(Expr holds, const Indices& position) {
  const Expr failures = sum(equal(holds, 0));
  extend(dependent_, graph_.pool);
  const Colouring colouring(sites_, scopes_, distinct(*scopes_.of({holds})[0]).first, position);
  return equal(tabulate(failures, sites_, dependent_, colouring).values, 0);
}

Expr DiscreteStructure::build(Node& evidence) {
  Pool& pool = graph_.pool;
  Indices position(sites_.count());
  for (int32_t step = 0; step < order_.ordering.steps.size(); ++step) position[order_.ordering.steps[step][0]] = step;
  evidence.terms = ids_of(plain_terms_);
  for (size_t i = 0; i < terms_.size(); ++i)
    add_tabulated(terms_[i], *std::exchange(term_scopes_[i], nullptr), position, evidence);
  for (Check& check : checks_) {
    if (dependent_[check.holds]) check.holds = tabulated_check(pool.at(check.holds), position).id;
  }
  evidence.checks = std::move(checks_);
  if (operands_.empty()) operands_.push_back(pool.number(0));
  Shape sizes;
  for (const Expr operand : operands_) sizes.push_back(operand.size());
  const Expr total = sum_tables(std::make_shared<const TablePlan>(sites_.states, std::move(order_.ordering.steps),
                                                                  std::move(factors_), std::move(sizes), pool.memory),
                                operands_);
  evidence.terms.push_back(total.id);
  return total;
}

}  // namespace bsm
