#include "graph/graph.h"

#include <algorithm>
#include <set>

#include "expr/build.h"

namespace bsm {
namespace {

[[noreturn]] void refuse_non_latent(const Graph& graph, const std::string& name) {
  for (const auto& [elimination, verb] :
       {std::pair(&graph.collapsed, "integrated"), std::pair(&graph.summed, "summed")}) {
    if (std::ranges::count(elimination->latents, name, &Variable::name) == 0) continue;
    refuse(Status::kGraphError, "not_latent", name, "'{}' has been {} out of this graph", name, verb);
  }
  refuse(Status::kGraphError, "not_latent", name, "'{}' is not a latent", graph.node(name).name);
}

}  // namespace

void Node::drop_density() {
  terms.clear();
  gaussian.clear();
  checks.clear();
  inside = -1;
}

Graph Graph::working_copy(MemoryLimit memory) const {
  Graph copy = *this;
  copy.pool.memory = memory;
  return copy;
}

const Node& Graph::node(std::string_view name) const {
  if (const auto found = std::ranges::find(nodes, name, &Node::name); found != nodes.end()) return *found;
  refuse(Status::kGraphError, "unknown_name", name, "the graph has no node '{}'{}", name,
         suggestion(name, node_names()));
}

Names Graph::node_names() const {
  Names names;
  for (const Node& each : nodes) names.push_back(each.name);
  return names;
}

std::string Graph::unused_name(std::string name) const {
  const auto taken = [&] {
    for (Id id = 0; id < pool.size(); ++id) {
      if (pool[id].spelling == name) return true;
    }
    return std::ranges::any_of(nodes, [&](const Node& each) { return each.name == name || each.text_as == name; });
  };
  while (taken()) name += '_';
  return name;
}

std::vector<Variable> Graph::latents() const {
  std::vector<Variable> variables;
  for (const Node& each : nodes) {
    if (each.is_latent()) variables.push_back({each.name, each.shape});
  }
  return variables;
}

Exprs Graph::latent_inputs() const {
  Exprs inputs;
  for (const Node& each : nodes) {
    if (each.is_latent()) inputs.push_back(pool.at(each.value));
  }
  return inputs;
}

std::vector<double> Graph::point(const Values& at) const {
  const std::vector<Variable> variables = latents();
  std::set<std::string_view> known;
  for (const Variable& variable : variables) known.insert(variable.name);
  for (const auto& [name, value] : at) {
    if (!known.contains(name)) refuse_non_latent(*this, name);
  }
  return ravel(variables, at);
}

std::vector<const Node*> find_latents(const Graph& graph, const Names& names) {
  if (names.empty()) refuse(Status::kGraphError, "empty_block", "", "the list of latents is empty");
  std::set<std::string_view> wanted;
  for (const std::string& name : names) {
    if (name.empty()) refuse(Status::kGraphError, "empty_block", "", "the list of latents has an empty name");
    if (!wanted.insert(name).second) refuse(Status::kGraphError, "repeated_name", name, "'{}' is named twice", name);
  }
  std::vector<const Node*> found;
  for (const Node& node : graph.nodes) {
    if (node.is_latent() && wanted.erase(node.name) > 0) found.push_back(&node);
  }
  if (!wanted.empty()) refuse_non_latent(graph, std::string(*wanted.begin()));
  return found;
}

std::vector<bool> dependents_of(const Graph& graph, const std::vector<const Node*>& nodes) {
  std::vector<bool> marked(graph.pool.size());
  for (const Node* node : nodes) marked[node->value] = true;
  for (Id id = 0; id < graph.pool.size(); ++id) {
    marked[id] = marked[id] || std::ranges::any_of(graph.pool[id].inputs, [&](Id input) { return marked[input]; });
  }
  return marked;
}

bool mentions(const Node& node, const std::vector<bool>& marked) {
  const auto is_marked = [&](Id id) { return id >= 0 && marked[id]; };
  if (node.kind == NodeKind::kDeterministic || node.is_latent()) {
    if (is_marked(node.value)) return true;
  }
  return std::ranges::any_of(node.terms, is_marked) || is_marked(node.inside) ||
         std::ranges::any_of(node.checks, is_marked, &Check::holds);
}

std::vector<const Node*> latents_read_by(const Graph& graph, const Ids& roots) {
  const Ids read = graph.pool.reachable(roots);
  std::vector<const Node*> latents;
  for (const Node& node : graph.nodes) {
    if (node.is_latent() && std::ranges::binary_search(read, node.value)) latents.push_back(&node);
  }
  return latents;
}

GraphPtr declared_graph(GraphPtr graph) {
  while (graph->source) graph = graph->source;
  return graph;
}

Node evidence_node(std::string_view verb, std::span<const Variable> latents) {
  constexpr size_t kMostShown = 4;
  Names names = names_of(latents);
  const std::string shown = join_names(std::span(names).first(std::min(kMostShown, names.size())));
  return {.name = fmt::format("{}({}{})", verb, shown, names.size() > kMostShown ? ", ..." : ""),
          .kind = NodeKind::kEvidence,
          .taken_out = std::move(names)};
}

std::vector<Node> nodes_after_elimination(const std::vector<Node>& nodes, const std::vector<bool>& dependent,
                                          Node evidence) {
  const auto is_dependent = [&](Id id) { return dependent[id]; };
  std::vector<Node> kept;
  for (const Node& node : nodes) {
    if (!mentions(node, dependent)) {
      kept.push_back(node);
    } else if (node.is_latent() && !dependent[node.value]) {
      Node& latent = kept.emplace_back(node);
      latent.drop_density();
      if (node.inside >= 0 && !dependent[node.inside]) latent.inside = node.inside;
    } else {
      continue;
    }
    if (std::ranges::any_of(node.arguments, is_dependent)) kept.back().arguments.clear();
  }
  kept.push_back(std::move(evidence));
  return kept;
}

Exprs guarded_terms(Pool& pool, const Node& node) {
  Exprs terms = pool.at(node.terms);
  if (node.inside < 0) return terms;
  const Expr inside = pool.at(node.inside);
  if (terms.empty()) return {where(inside, 0, -kInfinity)};
  for (Expr& term : terms) {
    Shape shape = inside.shape();
    shape.resize(std::max(term.rank(), inside.rank()), 1);
    term = where(reshape(inside, shape), term, -kInfinity);
  }
  return terms;
}

GraphPtr share_transformed(Graph transformed, const Graph& from,
                           std::function<GraphPtr(const GraphPtr&, MemoryLimit)> transform) {
  transformed.remake = [earlier = from.remake, transform = std::move(transform)](
                           const Values& data, MemoryLimit memory) { return transform(earlier(data, memory), memory); };
  return std::make_shared<const Graph>(std::move(transformed));
}

}  // namespace bsm
