#include "linear/to_term.h"

#include <algorithm>

#include "expr/build.h"
#include "expr/operations.h"
#include "expr/spelling.h"
#include "graph/density.h"
#include "graph/evaluator.h"
#include "linalg/dense.h"
#include "linear/factorisation.h"
#include "linear/linear_block.h"
#include "linear/probe.h"
#include "sqrtinfo/stack.h"

namespace bsm {
namespace {

// A column that an earlier integral left nothing of but roundoff must not constrain a flat latent.
Array factor_without_roundoff(const Term& term) {
  Buffer factor(term.factor.size());
  for (int64_t column = 0; column < term.width() && term.rows() > 0; ++column) {
    if (norm(term.factor.data() + column, term.rows(), term.width()) <= 64 * kEpsilon * term.column_norms[column])
      continue;
    for (int64_t at = column; at < factor.size(); at += term.width()) factor[at] = term.factor[at];
  }
  return {term.factor.shape(), std::move(factor)};
}

}  // namespace

double sum_at_point(const Graph& graph, Ids terms, std::vector<Check> checks, const std::vector<double>& point) {
  Graph alone = graph.working_copy(graph.pool.memory);
  for (Node& node : alone.nodes) node.drop_density();
  alone.nodes.push_back(
      {.name = "the block", .kind = NodeKind::kEvidence, .terms = std::move(terms), .checks = std::move(checks)});
  return Evaluator(std::move(alone), {.gradient = false}).log_density(point.data(), nullptr);
}

std::unique_ptr<CallRunner> solved_at(const Graph& graph, const Integral& integral, const std::vector<double>& point,
                                      bool with_moments) {
  auto runner = std::make_unique<CallRunner>(integral.call, graph.latent_inputs(), with_moments);
  if (std::optional<Error> failure = runner->run(point.data())) {
    if (failure->reason == "unconstrained") failure->status = Status::kStructureError;
    throw std::move(*failure);
  }
  return runner;
}

Term block_term(const BlockAnalysis& block, const Names& kept, const std::function<bool(const Node&)>& wanted,
                Ids terms, const std::vector<double>& point) {
  IntegralOptions options = block.options();
  std::vector<Variable> latents;
  for (const Variable& member : options.latents) {
    const bool stays = std::ranges::count(kept, member.name) > 0;
    if (stays) latents.push_back(member);
    options.kept.insert(options.kept.end(), element_count(member.shape), stays);
  }
  // A kept column is not integrated, so its prior cannot make the integral diverge.
  for (int32_t column = 0; column < options.columns; ++column)
    options.improper[column] = options.improper[column] && !options.kept[column];
  const Integral integral = integrate(block.graph.pool, block.groups(wanted), options);
  for (const Expr term : std::span(integral.terms).subspan(1)) terms.push_back(term.id);
  for (const BlockAnalysis::Rows& rows : block.rows) {
    if (wanted(*rows.node)) terms.push_back(rows.normaliser.id);
  }
  double offset = sum_at_point(block.graph, std::move(terms), block.checks, point);
  const std::unique_ptr<CallRunner> runner = solved_at(block.graph, integral, point, false);
  auto& factorisation = runner->kernel<Factorisation>();
  offset += runner->result()[0];
  const int64_t width = total_size(latents);
  if (width == 0) return make_term(std::move(latents), Array({0, 0}, Buffer(0)), Array({0}, Buffer(0)), offset);
  std::vector<double> norms;
  const std::vector<double>& all_norms = factorisation.column_norms();
  for (int32_t column = 0; column < options.columns; ++column) {
    if (options.kept[column]) norms.push_back(all_norms[column]);
  }
  return trailing_term(factorisation.root(), factorisation.root().width() - width, std::move(latents), offset, norms);
}

Term epoch_term(const Graph& graph, const Names& globals, const Values& at) {
  std::set<const Node*> left_out;
  for (const Node* global : find_latents(graph, globals)) left_out.insert(global);
  Names names;
  Graph work = graph.working_copy(graph.pool.memory);
  for (size_t i = 0; i < graph.nodes.size(); ++i) {
    Node& node = work.nodes[i];
    if (!node.is_latent()) continue;
    const bool global = left_out.contains(&graph.nodes[i]);
    if (global && at.contains(node.name))
      refuse(Status::kGraphError, "not_latent", node.name, "'{}' is a global latent, so it takes no value", node.name);
    if (!at.contains(node.name)) names.push_back(node.name);
    if (!global && !at.contains(node.name)) continue;
    node.drop_density();
    node.family = &find_family("flat");
  }
  const std::vector<double> point = point_outside(work, names, at);
  const BlockAnalysis block(work, names);
  if (block.claimed()) probe_affinity(block, {.points = {point}, .draws = 0});
  Ids others;
  for (const Node& node : work.nodes) {
    if (mentions(node, block.dependent)) continue;
    std::ranges::copy(ids_of(guarded_terms(work.pool, node)), std::back_inserter(others));
    if (!node.checks.empty()) sum_at_point(work, {}, node.checks, point);
  }
  return block_term(
      block, globals, [](const Node&) { return true; }, std::move(others), point);
}

GraphPtr with_term(const GraphPtr& graph, const std::string& name, const Term& term, MemoryLimit memory) {
  if (!is_name(name)) refuse(Status::kGraphError, "bad_name", name, "'{}' is not a name", name);
  if (graph->unused_name(name) != name)
    refuse(Status::kGraphError, "declared_twice", name, "the name '{}' is taken", name);
  columns_among(term.latents, graph->latents());
  Graph result = graph->working_copy(memory);
  Pool& pool = result.pool;
  Exprs columns{filled(pool, {0}, 0)};
  for (const Variable& latent : term.latents) columns.push_back(flatten(pool.at(result.node(latent.name).value)));
  const Expr factor = pool.data(factor_without_roundoff(term));
  Node node{
      .name = name, .kind = NodeKind::kConstraint, .shape = {term.rows()}, .value = matmul(factor, concat(columns)).id};
  set_density(pool, node, find_family("normal"), {pool.data(term.target), pool.number(1)}, {});
  settle_constant_checks(pool, node);
  node.text_as = name;
  const Id constant = pool.number(term.offset + kHalfLogTwoPi * static_cast<double>(term.rows())).id;
  result.nodes.push_back(std::move(node));
  const std::string constant_name = result.unused_name(name + "_offset");
  result.nodes.push_back({.name = constant_name,
                          .kind = NodeKind::kFactor,
                          .value = constant,
                          .text = fmt::format("factor {} = {}", constant_name, spelled(pool, constant)),
                          .terms = {constant}});
  return share_transformed(std::move(result), *graph, [name, term](const GraphPtr& other, MemoryLimit limit) {
    return with_term(other, name, term, limit);
  });
}

}  // namespace bsm
