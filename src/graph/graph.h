// A model: named nodes over one pool of expressions. Every transform takes a graph and returns one.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "expr/pool.h"
#include "graph/family.h"
#include "support/text.h"

namespace bsm {

// The values are those of the C ABI.
enum class NodeKind : int32_t { kLatent, kDeterministic, kObserved, kConstraint, kFactor, kEvidence };

// A rule for parameters that move with the point. Breaking it is a domain error.
struct Check {
  Id holds;
  std::string node;
  std::string rule;
};

// GaussianRows, by id.
struct GaussianForm {
  Id residual;
  Id weight;
  Id normaliser;
  Id location;
  Id subject;
  Id deviation;
  Id spread;
};

// How log_space read an observed node.
struct LogReading {
  std::string kind;    // "lognormal", "multiplicative" or "skipped"
  std::string reason;  // of a skipped node: one word,
  std::string why;     // and a sentence
  Id fractional = -1;
};

struct Node {
  std::string name;
  NodeKind kind = NodeKind::kLatent;
  Shape shape{};
  Id value = -1;          // a latent's input, a node's expression, or the data
  std::string text{};     // the statement
  std::string text_as{};  // for a density that no statement declared: the name of the constraint that would

  const Family* family = nullptr;
  Ids arguments{};  // aligned with the value, before any mask
  Id mask = -1;     // in the value's shape; -1 where nothing is masked

  Ids terms{};     // their elements add up to the log density
  Id inside = -1;  // for each event, whether the value lies in the support; -1 if it always does
  std::vector<GaussianForm> gaussian{};
  std::vector<Check> checks{};

  std::optional<LogReading> log_reading{};
  Names taken_out{};  // of an evidence node

  void drop_density();

  bool is_latent() const { return kind == NodeKind::kLatent; }
  bool is_summable() const { return is_latent() && family->states != nullptr; }
};

// What an evidence term's kernel offers beside its value and adjoint: the latents that it took out, given the point of
// its last forward pass. They are written end to end.
class Conditional {
 public:
  virtual ~Conditional() = default;
  virtual void draw(Random& random, double* out) = 0;
};

// What has been taken out of a graph's source, and the call whose kernel is its Conditional.
struct Elimination {
  std::vector<Variable> latents;
  Id call = -1;
};

inline constexpr std::string_view kFirstOrderNotice =
    "multiplicative noise was taken to log space to first order, so this density approximates the model's";

struct Graph;
using GraphPtr = std::shared_ptr<const Graph>;

// A shared graph is immutable. Building expressions adds to a pool, so work starts from a copy.
struct Graph {
  mutable Pool pool;  // only ever changed in a graph that one thread owns
  std::vector<Node> nodes;

  // The graph that this one was reduced from: the same before anything was collapsed, or before anything was summed.
  GraphPtr source;
  Elimination collapsed;
  Elimination summed;
  std::optional<int64_t> sum_budget;  // set in a graph that was summed
  Names unsummed;                     // the discrete latents that the sum was told to leave
  std::string plan_summary;
  std::map<std::string, std::string> why_kept;  // by latent, where a planner chose

  // Where observations were taken to log space: the graph before that, and what separates the two densities.
  GraphPtr before_log_space;
  double log_jacobian = 0;
  bool first_order = false;

  // Makes the same graph, transforms included, over other data.
  std::function<GraphPtr(const Values&, MemoryLimit)> remake;

  Graph working_copy(MemoryLimit memory) const;
  // An unknown name is a GraphError.
  const Node& node(std::string_view name) const;
  Names node_names() const;
  // This name, with underscores added until neither a node nor the model's text has it.
  std::string unused_name(std::string name) const;
  std::vector<Variable> latents() const;
  Exprs latent_inputs() const;
  // The latents' values end to end. A value for anything else is a GraphError.
  std::vector<double> point(const Values& at) const;
};

// Checks that `names` is a list of distinct latents, and returns their nodes in declaration order.
std::vector<const Node*> find_latents(const Graph& graph, const Names& names);
// For each expression of the pool, whether it depends on one of these nodes' values.
std::vector<bool> dependents_of(const Graph& graph, const std::vector<const Node*>& nodes);
// Whether a node's value or density is among the marked expressions.
bool mentions(const Node& node, const std::vector<bool>& marked);

// Walks the pool, so it needs a graph that one thread owns.
std::vector<const Node*> latents_read_by(const Graph& graph, const Ids& roots);

// The graph as it was before anything was collapsed or summed.
GraphPtr declared_graph(GraphPtr graph);
// An evidence node called "collapsed(beta, u)", or the like.
Node evidence_node(std::string_view verb, std::span<const Variable> latents);
// Without the members and whatever is `dependent` on them, and with their evidence. A latent whose density mentions a
// member stays, but that density has moved into the evidence.
std::vector<Node> nodes_after_elimination(const std::vector<Node>& nodes, const std::vector<bool>& dependent,
                                          Node evidence);

// The node's terms, each -inf outside its support.
Exprs guarded_terms(Pool& pool, const Node& node);

// `transformed`, shared, and able to be made again from whatever remakes `from`.
GraphPtr share_transformed(Graph transformed, const Graph& from,
                           std::function<GraphPtr(const GraphPtr&, MemoryLimit)> transform);

}  // namespace bsm
