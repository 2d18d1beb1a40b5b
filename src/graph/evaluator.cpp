#include "graph/evaluator.h"

#include <algorithm>
#include <cmath>

#include "expr/build.h"
#include "expr/call_runner.h"
#include "expr/gradient.h"

namespace bsm {
namespace {

// The program's outputs: the total, the number of failed checks, the parts, and then the gradient.
constexpr size_t kFirstPart = 2;

Expr node_density(Pool& pool, const Node& node, const EvaluatorOptions& options) {
  const bool always_inside = node.is_latent() && options.space == Space::kUnconstrained;
  Exprs terms = always_inside ? pool.at(node.terms) : guarded_terms(pool, node);
  if (node.is_latent() && !options.priors) {
    terms.clear();
    if (!always_inside && node.inside >= 0) terms.push_back(where(pool.at(node.inside), 0, -kInfinity));
  }
  for (Expr& term : terms) term = sum(term);
  return add_all(std::move(terms));
}

}  // namespace

Evaluator::Evaluator(Graph graph, const EvaluatorOptions& options)
    : graph_(std::make_unique<Graph>(std::move(graph))), latents_(latents_in(*graph_, options.space)) {
  Pool& pool = graph_->pool;
  Exprs parts;
  for (const Node& node : graph_->nodes) {
    for (const Check& check : node.checks) {
      if (node.is_latent() && !options.priors && node.family->support != Support::kBetweenArguments) continue;
      parts.push_back(sum(equal(pool.at(check.holds), 0)));
      parts_.push_back({-1, &node, &check});
    }
    if (const Expr density = node_density(pool, node, options)) {
      parts.push_back(density);
      parts_.push_back({-1, &node, nullptr});
    }
  }
  const Coordinates coordinates(*graph_, options.space);
  parts = coordinates.apply(parts);
  Exprs densities = options.jacobian ? coordinates.log_jacobians() : Exprs{};
  Exprs failures;
  for (size_t i = 0; i < parts.size(); ++i) {
    parts_[i].id = parts[i].id;
    (parts_[i].check != nullptr ? failures : densities).push_back(parts[i]);
  }
  densities.push_back(pool.number(0));
  failures.push_back(pool.number(0));
  const Expr total = add_all(densities);
  parts.insert(parts.begin(), {total, add_all(failures)});

  Exprs slopes;
  if (options.gradient) {
    Exprs continuous;
    for (const Node& node : graph_->nodes) {
      if (!node.is_latent()) continue;
      const Expr input = coordinates.inputs()[continuous.size()];
      // An input that nothing reads has gradient zero.
      continuous.push_back(node.family->is_discrete() ? pool.input(input.shape()) : input);
    }
    slopes = gradient({total}, {pool.number(1)}, continuous);
  }
  program_ = Program(pool, coordinates.inputs(), parts, slopes);
}

double Evaluator::run(const double* theta, double* gradient) {
  if (!all_finite(theta, size())) return kNaN;
  program_.run(theta);
  const double total = program_.output(0)[0];
  if (!std::isfinite(total) || program_.output(1)[0] != 0) {
    // The first node with something to say decides: past an impossible value, nothing else counts.
    const Part* part = first_bad_part();
    const double verdict = part == nullptr ? total : program_.output(kFirstPart + (part - parts_.data()))[0];
    if (verdict != -kInfinity) return kNaN;
    if (gradient != nullptr) std::fill_n(gradient, size(), 0.0);
    return verdict;
  }
  if (gradient == nullptr) return total;
  program_.run_late();
  program_.copy_outputs(kFirstPart + parts_.size(), gradient);
  return all_finite(gradient, size()) ? total : kNaN;
}

double Evaluator::log_density(const double* theta, double* gradient) {
  const double value = run(theta, gradient);
  if (std::isnan(value)) explain(theta, gradient);
  return value;
}

double Evaluator::log_density_or_nan(const double* theta, double* gradient) {
  try {
    return run(theta, gradient);
  } catch (const Error& error) {
    if (error.status != Status::kDomainError) throw;
    return kNaN;
  }
}

const Evaluator::Part* Evaluator::first_bad_part() const {
  for (size_t i = 0; i < parts_.size(); ++i) {
    const double value = program_.output(kFirstPart + i)[0];
    if (parts_[i].check != nullptr ? value != 0 : !std::isfinite(value)) return &parts_[i];
  }
  return nullptr;
}

void Evaluator::explain(const double* theta, const double* gradient) const {
  require_finite_point(latents_, {theta, static_cast<size_t>(size())});
  const Part* part = first_bad_part();
  if (part == nullptr) {
    if (gradient == nullptr || !std::isfinite(program_.output(0)[0])) {
      refuse(Status::kDomainError, "not_finite", "", "the log density overflows at this point");
    }
    const double* bad = std::find_if(gradient, gradient + size(), [](double slope) { return !std::isfinite(slope); });
    const auto [name, element] = element_at(latents_, bad - gradient);
    refuse(Status::kDomainError, "not_finite", name, "the gradient with respect to {} is not finite at this point",
           element);
  }
  const std::string& name = part->check != nullptr ? part->check->node : part->node->name;
  for (const Id id : graph_->pool.reachable(std::span(&part->id, 1))) {
    const Kernel* kernel = program_.kernel(id);
    std::optional<Error> error = kernel != nullptr ? kernel->failure() : std::nullopt;
    // A call that does not move was made once, outside the program.
    const Expr node = graph_->pool.at(id);
    if (node->kind == Kind::kCall && !node->moves && !all_finite(value_of(node).data(), node.size()))
      error = CallRunner(node, {}, false).run(nullptr);
    if (!error) continue;
    if (error->node.empty()) refuse(error->status, error->reason, name, "in '{}': {}", name, error->message);
    throw std::move(*error);
  }
  if (part->check != nullptr)
    refuse(Status::kDomainError, "invalid_parameter", name, "in '{}': {}", name, part->check->rule);
  refuse(Status::kDomainError, "not_finite", name, "the log density of '{}' is {} at this point", name,
         program_.output(kFirstPart + (part - parts_.data()))[0] > 0 ? "+inf" : "not a number");
}

double log_joint(const Graph& graph, const Values& at, MemoryLimit memory) {
  const std::vector<double> point = graph.point(at);
  return Evaluator(graph.working_copy(memory), {.gradient = false}).log_density(point.data(), nullptr);
}

double node_log_density(Graph graph, std::string_view name, const Values& at) {
  const Node* wanted = &graph.node(name);
  for (Node& node : graph.nodes) {
    if (&node != wanted) node.drop_density();
  }
  const std::vector<double> point = graph.point(at);
  return Evaluator(std::move(graph), {.gradient = false}).log_density(point.data(), nullptr);
}

Array node_value(const Graph& graph, std::string_view name, const Values& at, MemoryLimit memory) {
  const Node& node = graph.node(name);
  if (node.value < 0)
    refuse(Status::kGraphError, "no_value", name, "'{}' is an evidence term, which has no value", name);
  const Graph work = graph.working_copy(memory);
  // Only the latents that the node reads need a value.
  std::vector<Variable> needed;
  Exprs inputs;
  for (const Node* latent : latents_read_by(work, {node.value})) {
    needed.push_back({latent->name, latent->shape});
    inputs.push_back(work.pool.at(latent->value));
  }
  return evaluate(inputs, ravel(needed, at).data(), {work.pool.at(node.value)})[0];
}

}  // namespace bsm
