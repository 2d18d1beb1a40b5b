// Builds the nodes that move elements about.
#include "expr/build.h"

#include <algorithm>
#include <numeric>

#include "expr/operation.h"

namespace bsm {
namespace {

constexpr int kDeepestSplitSum = 8;

Expr add_indexed(Kind kind, Expr a, Indices indices, const Shape& shape) {
  return a.pool->add({.kind = kind, .inputs = {a.id}, .indices = std::make_shared<const Indices>(std::move(indices))},
                     shape);
}

void require_indices(const Pool& pool, const Shape& shape) {
  pool.memory.require(static_cast<double>(element_count(shape)) * sizeof(int32_t), "a list of indices");
}

Expr reduce_splitting(Expr a, const Shape& shape, int depth);

// Takes signs and scalar factors out of a sum; null where there are none.
Expr split_sum(Expr a, const Shape& shape, int depth) {
  const auto part = [&](Expr operand) { return reduce_splitting(broadcast(operand, a.shape()), shape, depth + 1); };
  if (is_map(a, Fn::kNegate)) return -part(a.input(0));
  if (a->inputs.size() != 2) return {};
  const Expr first = a.input(0);
  const Expr second = a.input(1);
  if (is_map(a, Fn::kMultiply) || is_map(a, Fn::kTimes)) {
    if (first.size() == 1) return map(a->function, {first, part(second)});
    if (second.size() == 1) return map(a->function, {part(first), second});
  }
  return {};
}

Expr reduce_splitting(Expr a, const Shape& shape, int depth) {
  const int64_t size = element_count(shape);
  if (a.size() == size) return reshape(a, shape);
  if (a.size() == 0) return filled(*a.pool, shape, 0);
  if (a->kind == Kind::kBroadcast && (size == 1 || a.input(0).size() == 1)) {
    const int64_t repeats = a.size() / (a.input(0).size() * size);
    return broadcast(reduce_splitting(a.input(0), {}, depth + 1) * static_cast<double>(repeats), shape);
  }
  if (size == 1 && a->kind == Kind::kView && a.input(0).size() == a.size()) {
    return reshape(reduce_splitting(a.input(0), {}, depth + 1), shape);
  }
  if (a->kind == Kind::kMap && depth < kDeepestSplitSum) {
    if (const Expr split = split_sum(a, shape, depth)) return split;
  }
  return reshape(a.pool->add({.kind = Kind::kReduce, .inputs = {a.id}}, size == 1 ? Shape{} : shape), shape);
}

}  // namespace

Expr filled(Pool& pool, const Shape& shape, double value) { return broadcast(pool.number(value), shape); }

Expr reshape(Expr a, const Shape& shape) {
  if (element_count(shape) != a.size()) {
    refuse(Status::kGraphError, "shape", "", "an array of shape {} cannot take the shape {}", shape_text(a.shape()),
           shape_text(shape));
  }
  return view(a, 0, shape);
}

Expr view(Expr a, int64_t offset, const Shape& shape) {
  if (a.shape() == shape) return a;
  if (a->kind == Kind::kView) return view(a.input(0), a->offset + offset, shape);
  if (a->kind == Kind::kNumber) return a.pool->add({.number = a->number}, shape);
  if (a->kind == Kind::kBroadcast && a.input(0).size() == 1) return broadcast(reshape(a.input(0), {}), shape);
  if (a->kind == Kind::kData && element_count(shape) == 1) return a.pool->add({.number = value_of(a)[offset]}, shape);
  return a.pool->add({.kind = Kind::kView, .offset = static_cast<int32_t>(offset), .inputs = {a.id}}, shape);
}

Expr broadcast(Expr a, const Shape& shape) {
  if (a.shape() == shape) return a;
  if (!broadcasts_to(a.shape(), shape)) {
    refuse(Status::kGraphError, "shape", "", "the shape {} does not broadcast to {}", shape_text(a.shape()),
           shape_text(shape));
  }
  a = unrepeated(a);
  if (a.size() == element_count(shape)) return reshape(a, shape);
  if (a.size() == 1) a = reshape(a, {});
  return a.pool->add({.kind = Kind::kBroadcast, .inputs = {a.id}}, shape);
}

Expr reduce_to(Expr a, const Shape& shape) { return reduce_splitting(a, shape, 0); }

Expr sum(Expr a, int64_t axis) {
  Shape shape = a.shape();
  shape[axis] = 1;
  const Expr total = reduce_to(a, shape);
  shape.erase(shape.begin() + axis);
  return reshape(total, shape);
}

Expr gather(Expr a, Indices indices, const Shape& shape) {
  if (indices.empty()) return filled(*a.pool, shape, 0);
  while (a->kind == Kind::kView || a->kind == Kind::kGather || (a->kind == Kind::kBroadcast && a.input(0).size() > 1)) {
    if (a->kind == Kind::kBroadcast) {
      const Shape& own = a.input(0).shape();
      for (int32_t& index : indices)
        index = index < 0 ? index : static_cast<int32_t>(broadcast_source(own, a.shape(), index));
    }
    if (a->kind == Kind::kGather) indices = picked(*a->indices, indices);
    for (int32_t& index : indices) index += index < 0 ? 0 : a->offset;
    a = a.input(0);
  }
  const auto [lowest, highest] = std::ranges::minmax(indices);
  if (lowest >= 0) {
    if (unrepeated(a).size() == 1) return broadcast(reshape(unrepeated(a), {}), shape);
    if (lowest == highest) return broadcast(view(a, lowest, {}), shape);
    if (is_run(indices)) return view(a, lowest, shape);
  }
  return add_indexed(Kind::kGather, a, std::move(indices), shape);
}

Expr gather(Expr a, Indices indices) {
  const Shape shape{std::ssize(indices)};
  return gather(a, std::move(indices), shape);
}

Expr scatter(Expr a, Indices indices, const Shape& shape) {
  if (indices.empty() || uniform_value(a) == 0) return filled(*a.pool, shape, 0);
  const int64_t size = element_count(shape);
  if (size == a.size() && indices[0] == 0 && is_run(indices)) return reshape(a, shape);
  if (size == 1 && std::ranges::min(indices) == 0) return reshape(sum(a), shape);
  return add_indexed(Kind::kScatter, a, std::move(indices), shape);
}

Expr call(std::shared_ptr<const Operation> operation, const Exprs& operands, const Shape& shape) {
  return operands[0].pool->add({.kind = Kind::kCall, .inputs = ids_of(operands), .operation = std::move(operation)},
                               shape);
}

Expr permute(Expr a, const Shape& order) {
  const Shape own_strides = broadcast_strides(a.shape(), a.shape());
  Shape shape;
  Shape strides;
  for (const int64_t axis : order) {
    shape.push_back(a.shape()[axis]);
    strides.push_back(own_strides[axis]);
  }
  if (std::ranges::is_sorted(order)) return a;
  require_indices(*a.pool, shape);
  return gather(a, strided_indices(shape, strides), shape);
}

Expr transpose_last(Expr a) {
  Shape order(a.rank());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[a.rank() - 1], order[a.rank() - 2]);
  return permute(a, order);
}

Expr slice_last(Expr a, int64_t begin, int64_t end) {
  Shape shape = a.shape();
  shape.back() = end - begin;
  if (a.size() == a.shape().back()) return view(a, begin, shape);
  require_indices(*a.pool, shape);
  return gather(a, strided_indices(shape, broadcast_strides(a.shape(), a.shape()), begin), shape);
}

Expr diagonal(Expr matrices) {
  const int64_t size = matrices.shape().back();
  const int64_t count = element_count(without_last(matrices.shape(), 2));
  return gather(matrices, strided_indices({count, size}, {size * size, size + 1}), without_last(matrices.shape(), 1));
}

Expr identity(Pool& pool, int64_t size) {
  const Shape shape{size, size};
  require_indices(pool, shape);
  return scatter(filled(pool, {size}, 1), strided_indices({size}, {size + 1}), shape);
}

Expr unrepeated(Expr a) { return a->kind == Kind::kBroadcast ? a.input(0) : a; }

std::optional<double> uniform_value(Expr a) {
  a = unrepeated(a);
  return a->kind == Kind::kNumber ? std::optional(a->number) : std::nullopt;
}

Expr rebuild(Expr node, const Exprs& inputs) {
  switch (node->kind) {
    case Kind::kView:
      return view(inputs[0], node->offset, node.shape());
    case Kind::kMap:
      return broadcast(map(node->function, inputs), node.shape());
    case Kind::kBroadcast:
      return broadcast(inputs[0], node.shape());
    case Kind::kReduce:
      return reduce_to(inputs[0], node.shape());
    case Kind::kGather:
      return gather(inputs[0], *node->indices, node.shape());
    case Kind::kScatter:
      return scatter(inputs[0], *node->indices, node.shape());
    case Kind::kCall:
      return node->operation->rebuild(node, inputs);
    default:
      return node;
  }
}

Exprs rewrite(const Exprs& roots, const std::function<Expr(Expr, const Exprs&)>& replace) {
  if (roots.empty()) return {};
  Pool& pool = *roots[0].pool;
  std::unordered_map<Id, Expr> changed;
  const auto current = [&](Exprs exprs) {
    for (Expr& expr : exprs) {
      if (const auto found = changed.find(expr.id); found != changed.end()) expr = found->second;
    }
    return exprs;
  };
  for (const Expr node : pool.at(pool.reachable(ids_of(roots), [&](Id id) { return !pool[id].moves; }))) {
    if (!node->moves) continue;
    const Exprs before = node.inputs();
    const Exprs inputs = current(before);
    if (const Expr replacement = replace(node, inputs)) {
      changed[node.id] = replacement;
    } else if (inputs != before) {
      changed[node.id] = rebuild(node, inputs);
    }
  }
  return current(roots);
}

}  // namespace bsm
