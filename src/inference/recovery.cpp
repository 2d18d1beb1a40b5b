#include "inference/recovery.h"

#include <algorithm>
#include <set>

#include "graph/spaces.h"
#include "linalg/dense.h"

namespace bsm {
namespace {

// Turns a draw of a Gaussian vector into one given its kept elements:  draw + C[:, kept] C[kept, kept]^-1 (data -
// draw)[kept].
void condition_on_kept(std::span<const double> spread, bool is_factor, const double* mask, const double* data,
                       std::span<double> draw) {
  const int64_t size = std::ssize(draw);
  std::vector<double> covariance(spread.begin(), spread.end());
  if (is_factor) multiply({spread.data()}, {spread.data(), Form::kTransposed}, size, size, size, 0, covariance.data());
  Indices kept = iota(size);
  std::erase_if(kept, [&](int32_t i) { return mask[i] == 0; });
  const int64_t count = std::ssize(kept);
  std::vector<double> lower;
  std::vector<double> gap;
  for (const int32_t i : kept) {
    gap.push_back(data[i] - draw[i]);
    for (const int32_t j : kept) lower.push_back(covariance[i * size + j]);
  }
  if (!cholesky(lower.data(), count)) std::ranges::fill(gap, kNaN);
  for (const Form form : {Form::kPlain, Form::kTransposed}) solve_lower({lower.data(), form}, count, 1, gap.data());
  for (int64_t i = 0; i < size; ++i) {
    for (int64_t j = 0; j < count; ++j) draw[i] += covariance[i * size + kept[j]] * gap[j];
  }
}

}  // namespace

GraphPtr original_graph(const GraphPtr& graph) {
  return graph->before_log_space ? graph->before_log_space : declared_graph(graph);
}

std::vector<Variable> recovered_variables(const GraphPtr& graph, const std::optional<Names>& names) {
  const GraphPtr original = original_graph(graph);
  const Names remaining = names_of(graph->latents());
  std::set<std::string_view> wanted(remaining.begin(), remaining.end());
  for (const std::string& name : names.value_or(Names())) wanted.insert(original->node(name).name);
  std::vector<Variable> variables;
  for (const Node& node : original->nodes) {
    const bool varies = node.is_latent() || (node.kind == NodeKind::kObserved && node.mask >= 0) ||
                        (node.kind == NodeKind::kDeterministic && original->pool[node.value].moves);
    if (wanted.contains(node.name) || (!names && varies)) variables.push_back({node.name, node.shape});
  }
  return variables;
}

Recovery::Recovery(const GraphPtr& graph, std::span<const Variable> variables, MemoryLimit memory)
    : variables_(variables.size()) {
  // A transform only adds to the pool, so the original's expressions are all in the reduced graph's.
  const Graph work = graph->working_copy(memory);
  Pool& pool = work.pool;
  const GraphPtr original = original_graph(graph);
  const std::vector<Variable> latents = original->latents();
  Exprs inputs;
  Exprs outputs;
  std::vector<std::pair<const Node*, int64_t>> masked;
  int64_t first = 0;
  for (const Node& node : original->nodes) {
    if (node.is_latent()) inputs.push_back(pool.at(node.value));
    if (outputs.size() == variables.size() || variables[outputs.size()].name != node.name) continue;
    outputs.push_back(pool.at(node.value));
    if (node.kind == NodeKind::kObserved && node.mask >= 0 && node.family->draw != nullptr)
      masked.emplace_back(&node, first);
    first += element_count(node.shape);
  }
  for (const auto& [node, own_first] : masked) {
    Prediction& prediction = predictions_.emplace_back(
        Prediction{NodeDrawer(pool, *node), node->family, pool.value(node->mask), {}, outputs.size(), own_first});
    for (const double* event = prediction.mask.begin(); event < prediction.mask.end();
         event += prediction.drawer.event_size()) {
      prediction.wanted.push_back(std::count(event, event + prediction.drawer.event_size(), 0.0) > 0);
    }
    std::ranges::copy(pool.at(node->arguments), std::back_inserter(outputs));
  }
  nodes_ = Program(pool, inputs, outputs);
  const Coordinates coordinates(work, Space::kUnconstrained);
  constrain_ = Program(pool, coordinates.inputs(), coordinates.apply(work.latent_inputs()));
  remaining_places_ = columns_among(work.latents(), latents);
  for (const Elimination* elimination : {&work.summed, &work.collapsed}) {
    if (elimination->latents.empty()) continue;
    const Indices places = columns_among(elimination->latents, latents);
    eliminated_.push_back(
        {CallRunner(pool.at(elimination->call), inputs, false), places, std::vector<double>(places.size())});
  }
  point_.resize(total_size(latents));
  natural_.resize(remaining_places_.size());
}

void Recovery::draw(const std::vector<double>& free, Random& random, double* out) {
  bool moved = last_free_ != free;
  last_free_ = free;
  constrain_.run(free.data());
  constrain_.copy_outputs(0, natural_.data());
  for (size_t i = 0; i < natural_.size(); ++i) point_[remaining_places_[i]] = natural_[i];
  for (Eliminated& each : eliminated_) {
    if (std::exchange(moved, true)) each.runner.run(point_.data());
    each.runner.kernel<Conditional>().draw(random, each.draw.data());
    for (size_t i = 0; i < each.places.size(); ++i) point_[each.places[i]] = each.draw[i];
  }
  nodes_.run(point_.data());
  double* next = out;
  for (size_t i = 0; i < variables_; ++i) next = std::ranges::copy(nodes_.output(i), next).out;
  for (Prediction& prediction : predictions_) predict(prediction, random, out + prediction.first);
}

// `out` holds the data.
void Recovery::predict(Prediction& prediction, Random& random, double* out) {
  std::vector<const double*> arguments;
  for (size_t i = 0; i < prediction.family->parameters.size(); ++i)
    arguments.push_back(nodes_.output(prediction.first_argument + i).data());
  std::vector<double> draw(prediction.drawer.event_size());
  for (int64_t event = 0; event < std::ssize(prediction.wanted); ++event) {
    if (!prediction.wanted[event]) continue;
    const auto used = prediction.drawer.draw_event(random, arguments, event, draw.data());
    const double* mask = prediction.mask.data() + event * std::ssize(draw);
    double* data = out + event * std::ssize(draw);
    if (prediction.family->masks_elements)
      condition_on_kept(used[1], prediction.family->is("multi_normal_cholesky"), mask, data, draw);
    for (size_t i = 0; i < draw.size(); ++i) data[i] = mask[i] == 0 ? draw[i] : data[i];
  }
}

}  // namespace bsm
