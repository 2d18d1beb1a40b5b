#include "logspace/product.h"

#include <algorithm>
#include <unordered_set>

#include "expr/build.h"
#include "expr/operation.h"

namespace bsm {
namespace {

Expr times_or_null(Expr first, Expr second) { return first && second ? first * second : first ? first : second; }

// Masked elements may hold NaN.
bool never_negative(Expr constant) {
  return std::ranges::none_of(value_of(unrepeated(constant)), [](double value) { return value < 0; });
}

class ProductReader {
 public:
  explicit ProductReader(const Graph& graph) : pool_(graph.pool), one_(pool_.number(1)) {
    for (const Node& node : graph.nodes) {
      if (!node.is_latent()) continue;
      const Support support = node.family->support;
      if (support == Support::kPositive || support == Support::kNonNegative || support == Support::kUnitInterval ||
          support == Support::kSimplex) {
        positive_latents_.insert(node.value);
      }
    }
  }

  std::vector<Product> run(const Exprs& roots) {
    for (const Expr node : pool_.at(pool_.reachable(ids_of(roots), [&](Id id) { return !pool_[id].moves; })))
      products_[node.id] = read(node);
    std::vector<Product> result;
    for (const Expr root : roots) result.push_back(products_.at(root.id));
    return result;
  }

 private:
  const Product& operand(Expr node, size_t index) const { return products_.at(node->inputs[index]); }
  bool is_positive(Id id) const { return !products_.at(id).rest && never_negative(products_.at(id).constant); }
  Product opaque(Expr node, bool positive) const {
    return positive ? Product{one_, log(node), {}} : Product{one_, {}, node};
  }

  Product rearranged(Expr node) const {
    const auto moved = [&](Expr part) {
      return part && part.size() > 1 ? rebuild(node, {broadcast(part, node.input(0).shape())}) : part;
    };
    const Product& inner = operand(node, 0);
    return node->kind == Kind::kBroadcast ? inner
                                          : Product{moved(inner.constant), moved(inner.exponent), moved(inner.rest)};
  }

  Product raised(Expr node, Expr power) const {
    const Product& base = operand(node, 0);
    if (!is_positive(node->inputs[0])) return opaque(node, false);
    if (power->moves) return {one_, power * base.logarithm(), {}};
    return {map(Fn::kPower, {base.constant, power}), base.exponent ? base.exponent * power : Expr{}, {}};
  }

  Product read_map(Expr node) const {
    const Product& first = operand(node, 0);
    switch (node->function) {
      case Fn::kExp:
      case Fn::kLogistic:
        return opaque(node, true);
      case Fn::kNegate:
        return {-first.constant, first.exponent, first.rest};
      case Fn::kAbs:
        return {abs(first.constant), first.exponent, first.rest ? abs(first.rest) : Expr{}};
      case Fn::kSquare:
        return first.rest ? opaque(node, true) : raised(node, pool_.number(2));
      case Fn::kSqrt:
        return raised(node, pool_.number(0.5));
      case Fn::kPower:
        return raised(node, node.input(1));
      case Fn::kMultiply: {
        const Product& second = operand(node, 1);
        return {first.constant * second.constant, add_all({first.exponent, second.exponent}),
                times_or_null(first.rest, second.rest)};
      }
      case Fn::kDivide: {
        const Product& second = operand(node, 1);
        return {first.constant / second.constant,
                add_all({first.exponent, second.exponent ? -second.exponent : Expr{}}),
                times_or_null(first.rest, second.rest ? 1 / second.rest : Expr{})};
      }
      case Fn::kWhere:
        if (!is_positive(node->inputs[1]) || !is_positive(node->inputs[2])) return opaque(node, false);
        return {one_, where(node.input(0), operand(node, 1).logarithm(), operand(node, 2).logarithm()), {}};
      default:
        return opaque(node, node->function == Fn::kAdd && is_positive(node->inputs[0]) && is_positive(node->inputs[1]));
    }
  }

  Product read(Expr node) const {
    if (!node->moves) return {node, {}, {}};
    switch (node->kind) {
      case Kind::kInput:
        return opaque(node, positive_latents_.contains(node.id));
      case Kind::kView:
      case Kind::kBroadcast:
      case Kind::kGather:
        return rearranged(node);
      case Kind::kMap:
        return read_map(node);
      default:
        break;
    }
    const bool positive = std::ranges::all_of(node->inputs, [&](Id input) { return is_positive(input); });
    if (node->kind != Kind::kCall) return opaque(node, positive);
    if (!positive || node->operation->name() != "concat") return opaque(node, false);
    Exprs logs;
    for (const Expr part : node.inputs()) logs.push_back(broadcast(products_.at(part.id).logarithm(), part.shape()));
    return {one_, rebuild(node, logs), {}};
  }

  Pool& pool_;
  Expr one_;
  std::unordered_set<Id> positive_latents_;
  std::unordered_map<Id, Product> products_;
};

}  // namespace

Expr Product::logarithm() const {
  if (!rest) return add_all({exponent, log(constant)});
  return add_all({exponent, never_negative(constant) ? log(rest) + log(constant) : log(constant * rest)});
}

std::vector<Product> as_products(const Graph& graph, const Exprs& roots) { return ProductReader(graph).run(roots); }

}  // namespace bsm
