#include "expr/factored.h"

#include "expr/build.h"

namespace bsm {
namespace {

// Expressions are shared, so a walk over them as a tree needs a bound.
constexpr int kMostVisits = 96;

bool is_product(Expr a) { return is_map(a, Fn::kMultiply) || is_map(a, Fn::kTimes) || is_map(a, Fn::kDivide); }
bool rearranges(Expr a) { return a->kind == Kind::kView || a->kind == Kind::kBroadcast || a->kind == Kind::kGather; }

// For a node that rearranges its input, the element of the input that each of its own is.
Indices sources_of(Expr a) {
  if (a->kind == Kind::kGather) return *a->indices;
  return a->kind == Kind::kView ? iota(a.size(), a->offset) : broadcast_indices(a.input(0).shape(), a.shape());
}

Factored whole(Expr a) { return {filled(*a.pool, a.shape(), 1), a, a.size() == 1 ? Indices{} : iota(a.size())}; }

Factored factor(Expr a, int& visits) {
  if (!a->moves) return {a, a.pool->number(1), {}};
  if (a.size() == 1 || --visits < 0) return whole(a);
  if (rearranges(a)) {
    Factored inner = factor(a.input(0), visits);
    return {rebuild(a, {inner.constant}), inner.source,
            inner.common() ? Indices{} : picked(inner.index, sources_of(a))};
  }
  if (a->kind == Kind::kScatter || a->kind == Kind::kReduce) {
    const Factored inner = factor(a.input(0), visits);
    return inner.common() ? Factored{rebuild(a, {inner.constant}), inner.source, {}} : whole(a);
  }
  if (is_map(a, Fn::kNegate) || is_map(a, Fn::kSquare) || is_map(a, Fn::kAbs)) {
    Factored inner = factor(a.input(0), visits);
    return {rebuild(a, {inner.constant}), a->function == Fn::kNegate ? inner.source : map(a->function, {inner.source}),
            std::move(inner.index)};
  }
  if (!is_product(a)) return whole(a);
  Factored first = factor(a.input(0), visits);
  Factored second = factor(a.input(1), visits);
  if (!first.common() && !second.common()) return whole(a);
  return {rebuild(a, {first.constant, second.constant}),
          map(a->function, {flatten(first.source), flatten(second.source)}),
          std::move(first.common() ? second.index : first.index)};
}

bool collect_addends(Expr a, int& visits, Exprs& out) {
  if (--visits < 0) return false;
  const size_t first = out.size();
  const auto inside = [&](size_t operand) {
    if (!collect_addends(a.input(operand), visits, out)) return false;
    for (Expr& addend : std::span(out).subspan(first)) {
      Exprs inputs = a.inputs();
      inputs[operand] = addend;
      addend = rebuild(a, inputs);
    }
    return true;
  };
  if (a->moves && a.size() > 1) {
    if (rearranges(a) || is_map(a, Fn::kNegate)) return inside(0);
    if (is_product(a) && (a.input(1).size() == 1 || !a.input(1)->moves)) return inside(0);
    if (is_map(a, Fn::kMultiply) && !a.input(0)->moves) return inside(1);
    if (is_map(a, Fn::kAdd) || is_map(a, Fn::kSubtract)) {
      const Expr second = a->function == Fn::kAdd ? a.input(1) : -a.input(1);
      return collect_addends(broadcast(a.input(0), a.shape()), visits, out) &&
             collect_addends(broadcast(second, a.shape()), visits, out);
    }
  }
  out.push_back(a);
  return true;
}

}  // namespace

Factored factored(Expr a) {
  int visits = kMostVisits;
  return factor(a, visits);
}

std::optional<Exprs> addends(Expr a, size_t most) {
  int visits = kMostVisits;
  Exprs out;
  if (!collect_addends(a, visits, out) || out.size() > most) return std::nullopt;
  return out;
}

}  // namespace bsm
