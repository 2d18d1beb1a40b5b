#include "language/model_text.h"

#include <numbers>
#include <set>

#include "expr/build.h"
#include "expr/operations.h"
#include "expr/spelling.h"
#include "graph/density.h"
#include "language/builtins.h"
#include "language/indexing.h"
#include "language/syntax.h"

namespace bsm {
namespace {

// [a, b, c]: the items, of one shape, along a new first axis.
Expr stacked(Pool& pool, Exprs items) {
  if (items.empty()) return filled(pool, {0}, 0);
  const Shape shape = items[0].shape();
  for (Expr& item : items) {
    if (item.shape() != shape) {
      refuse(Status::kGraphError, "shape", "", "a list mixes the shapes {} and {}", shape_text(shape),
             shape_text(item.shape()));
    }
    item = flatten(item);
  }
  return reshape(concat(items), joined({std::ssize(items)}, shape));
}

class GraphBuilder {
 public:
  GraphBuilder(std::string_view text, const Values& data, const UserFunctions& functions, Graph& graph)
      : graph_(graph),
        pool_(graph.pool),
        text_(pool_.keep_text(std::string(text))),
        data_(data),
        functions_(functions) {}

  void run() {
    const std::vector<Statement> statements = parse(text_);
    if (statements.empty()) refuse(Status::kGraphError, "syntax", "", "the model has no statements");
    for (const Statement& statement : statements) declared_.try_emplace(statement.name, statement.kind);
    for (const Statement& statement : statements) at_statement(statement, [&] { add_node(statement); });
    // A node that nothing reads has no mask to hide behind.
    for (size_t i = 0; i < statements.size(); ++i) {
      if (statements[i].kind != NodeKind::kDeterministic || read_.contains(statements[i].name)) continue;
      at_statement(statements[i], [&] { hazards_.refuse_bad_indices({pool_.at(graph_.nodes[i].value)}); });
    }
  }

 private:
  template <class Work>
  void at_statement(const Statement& statement, Work work) {
    position_ = statement.name_span.begin;
    try {
      work();
    } catch (const Error& error) {
      throw located(error, text_, position_, statement.name);
    }
  }

  std::string_view words(Span span) const { return text_.substr(span.begin, span.end - span.begin); }

  Expr data_named(const std::string& name) {
    const auto found = data_.find(name);
    if (found == data_.end()) return {};
    const auto [entry, fresh] = used_data_.try_emplace(name);
    if (fresh) hazards_.note_data(entry->second = pool_.data(found->second), name);
    return entry->second;
  }

  Expr look_up(const std::string& name) {
    if (const auto found = values_.find(name); found != values_.end()) {
      read_.insert(name);
      return found->second;
    }
    const auto later = declared_.find(name);
    if (later != declared_.end() && later->second != NodeKind::kObserved) {
      refuse(Status::kGraphError, "used_before_declared", "", "'{}' is used before it is declared", name);
    }
    if (const Expr data = data_named(name)) return data;
    if (name == "pi") return pool_.number(std::numbers::pi);
    Names known = graph_.node_names();
    for (const auto& [data_name, array] : data_) known.push_back(data_name);
    refuse(Status::kGraphError, "unknown_name", "", "'{}' is neither a node nor data{}", name, suggestion(name, known));
  }

  Exprs pop_values(int32_t count) {
    Exprs values;
    for (const Subscript& entry : std::span(stack_).last(count)) {
      if (entry.form != Subscript::Form::kIndex)
        refuse(Status::kGraphError, "syntax", "", "None can only stand alone in a subscript");
      values.push_back(entry.index);
    }
    stack_.resize(stack_.size() - count);
    return values;
  }

  Subscript slice(int32_t given) {
    Subscript result{Subscript::Form::kSlice};
    for (int32_t part = 2; part >= 0; --part) {
      if ((given >> part & 1) != 0) result.slice[part] = pop_values(1)[0];
    }
    return result;
  }

  Expr value_of_item(const Item& item) {
    switch (item.kind) {
      case ItemKind::kNumber:
        return pool_.number(item.number);
      case ItemKind::kName:
        return look_up(clean_name(words(item.token)));
      case ItemKind::kOperator:
        return map(item.function, pop_values(item.count));
      case ItemKind::kNot:
        return equal(pop_values(1)[0], 0);
      case ItemKind::kCall:
        return call_function(clean_name(words(item.token)), pop_values(item.count), functions_);
      case ItemKind::kList:
        return stacked(pool_, pop_values(item.count));
      case ItemKind::kIndex: {
        const std::vector<Subscript> subscripts(stack_.end() - item.count, stack_.end());
        stack_.resize(stack_.size() - item.count);
        return subscripted(pop_values(1)[0], subscripts, words(item.whole), hazards_);
      }
      default: {
        const Exprs pair = pop_values(2);
        return item.kind == ItemKind::kMatmul ? matmul(pair[0], pair[1]) : map(item.function, {pair[1], pair[0]});
      }
    }
  }

  // The values that the items leave behind.
  Exprs lower(std::span<const Item> items) {
    for (const Item& item : items) {
      position_ = item.token.begin;
      const bool is_none = item.kind == ItemKind::kName && folded(words(item.token)) == "none";
      if (item.kind == ItemKind::kSlice) {
        stack_.push_back(slice(item.count));
      } else if (is_none && !declared_.contains(words(item.token)) && !data_.contains(words(item.token))) {
        stack_.push_back({Subscript::Form::kNewAxis});
      } else {
        const Expr value = value_of_item(item);
        check_rank(value.rank());
        pool_.spell(value.id, words(item.whole));
        stack_.push_back({.index = value});
      }
    }
    return pop_values(static_cast<int32_t>(stack_.size()));
  }

  // The operands of the last item: a list's entries or a call's arguments.
  Exprs lower_operands(const Postfix& items) { return lower(std::span(items).first(items.size() - 1)); }

  Expr lower_mask(const Statement& statement) {
    if (statement.mask.empty()) return {};
    const Expr mask = lower(statement.mask)[0];
    if (mask->moves) refuse(Status::kGraphError, "mask", "", "a mask must not depend on a latent");
    hazards_.refuse_bad_indices({mask});
    return mask;
  }

  Expr latent_input(const Statement& statement, const Family& family, const Exprs& arguments) {
    Shape shape;
    if (statement.shape.empty()) {
      shape = shape_of_one_draw(family, arguments);
    } else {
      for (const Expr size : lower_operands(statement.shape)) shape.push_back(size_from(size));
    }
    position_ = statement.name_span.begin;
    check_rank(std::ssize(shape));
    pool_.memory.require_doubles(static_cast<double>(element_count(shape)), "the latent");
    return pool_.input(shape);
  }

  Expr own_value(const Statement& statement) {
    const std::string& name = statement.name;
    if (values_.contains(name)) refuse(Status::kGraphError, "declared_twice", "", "'{}' is declared twice", name);
    if (statement.kind == NodeKind::kLatent && data_.contains(name)) {
      refuse(Status::kGraphError, "data_for_latent", "",
             "there is data called '{}'; to condition on it, write 'observe {} ~ ...'", name, name);
    }
    if (statement.kind != NodeKind::kObserved)
      return statement.expression.empty() ? Expr{} : lower(statement.expression)[0];
    if (const Expr data = data_named(name)) return data;
    refuse(Status::kGraphError, "missing_data", "", "there is no data called '{}' to observe{}", name,
           suggestion(name, names_of(data_)));
  }

  void add_node(const Statement& statement) {
    Node node{.name = statement.name, .kind = statement.kind, .text = tidy(words(statement.whole))};
    Expr value = own_value(statement);
    const auto take_value = [&] {
      node.value = value.id;
      node.shape = value.shape();
      pool_.spell(value.id, words(statement.name_span));
    };
    if (statement.distribution.empty()) {
      take_value();
      if (node.kind == NodeKind::kFactor) node.terms = {value.id};
    } else {
      const Span family_span = statement.distribution.back().token;
      position_ = family_span.begin;
      const Family& family = find_family(words(family_span));
      const Exprs arguments = lower_operands(statement.distribution);
      const Expr mask = lower_mask(statement);
      position_ = family_span.begin;
      if (node.is_latent()) value = latent_input(statement, family, arguments);
      take_value();
      position_ = family_span.begin;
      set_density(pool_, node, family, arguments, mask);
    }
    hazards_.refuse_bad_indices(pool_.at(node.terms));
    hazards_.refuse_nan(pool_.at(node.terms));
    settle_constant_checks(pool_, node);
    values_[node.name] = value;
    graph_.nodes.push_back(std::move(node));
  }

  Graph& graph_;
  Pool& pool_;
  std::string_view text_;
  const Values& data_;
  const UserFunctions& functions_;
  std::map<std::string, NodeKind, std::less<>> declared_;
  std::unordered_map<std::string, Expr> values_;
  std::unordered_map<std::string, Expr> used_data_;
  std::set<std::string> read_;
  std::vector<Subscript> stack_;
  Hazards hazards_;
  int32_t position_ = 0;
};

std::string constraint_text(const Pool& pool, const Node& node) {
  Names arguments;
  for (const Id argument : node.arguments) arguments.push_back(spelled(pool, argument));
  return fmt::format("constrain {}: {} ~ {}({}){}", node.text_as, spelled(pool, node.value), node.family->name,
                     join_names(arguments), node.mask >= 0 ? " where " + spelled(pool, node.mask) : "");
}

}  // namespace

GraphPtr read_model(std::string_view text, const Values& data, const UserFunctions& functions, MemoryLimit memory) {
  if (std::ssize(text) > kMaxTextBytes) {
    refuse(Status::kOverBudget, "text_size", "", "the model text is longer than {} bytes", kMaxTextBytes);
  }
  auto graph = std::make_shared<Graph>();
  graph->pool.memory = memory;
  GraphBuilder(text, data, functions, *graph).run();
  graph->remake = [kept = std::make_shared<const std::string>(text), functions](
                      const Values& other, MemoryLimit limit) { return read_model(*kept, other, functions, limit); };
  return graph;
}

std::string model_text(const Graph& graph) {
  const Graph* declared = &graph;
  while (declared->source) declared = declared->source.get();
  std::string text;
  if (graph.first_order) text += fmt::format("# {}\n", kFirstOrderNotice);
  for (const Node& node : declared->nodes)
    text += (node.text_as.empty() ? node.text : constraint_text(declared->pool, node)) + "\n";
  if (!graph.collapsed.latents.empty()) text += "# integrated out: " + variables_text(graph.collapsed.latents) + "\n";
  if (!graph.summed.latents.empty()) text += "# summed out: " + variables_text(graph.summed.latents) + "\n";
  return text;
}

}  // namespace bsm
