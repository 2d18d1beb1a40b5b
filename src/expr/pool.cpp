#include "expr/pool.h"

#include <algorithm>
#include <bit>

#include "expr/operation.h"
#include "expr/program.h"

namespace bsm {
namespace {

uint64_t hash_of(const ExprNode& node) {
  uint64_t hash = hash_mix(static_cast<uint64_t>(node.kind) << 8 | static_cast<uint64_t>(node.function), node.offset);
  hash = hash_mix(hash_mix(hash, node.size), std::bit_cast<uint64_t>(node.number));
  for (const Id input : node.inputs) hash = hash_mix(hash, input);
  if (node.indices) {
    const Indices& indices = *node.indices;
    for (size_t i = 0; i < indices.size(); i += indices.size() / 64 + 1) hash = hash_mix(hash, indices[i]);
  }
  return hash;
}

bool same(const ExprNode& a, const ExprNode& b) {
  return a.kind == b.kind && a.function == b.function && a.offset == b.offset && a.shape == b.shape &&
         std::bit_cast<uint64_t>(a.number) == std::bit_cast<uint64_t>(b.number) && a.inputs == b.inputs &&
         (a.indices == b.indices || *a.indices == *b.indices) &&
         (a.operation == b.operation || a.operation->same_as(*b.operation));
}

}  // namespace

Exprs Expr::inputs() const { return pool->at((*this)->inputs); }

Exprs Pool::at(std::span<const Id> ids) {
  Exprs exprs;
  exprs.reserve(ids.size());
  for (const Id id : ids) exprs.push_back(at(id));
  return exprs;
}

Ids ids_of(std::span<const Expr> exprs) {
  Ids ids;
  ids.reserve(exprs.size());
  for (const Expr expr : exprs) ids.push_back(expr.id);
  return ids;
}

Expr Pool::number(double value) { return add({.number = value}, {}); }

Expr Pool::data(const Array& array) {
  if (array.size() == 1) return add({.number = array[0]}, array.shape());
  const Expr made = append({.kind = Kind::kData, .size = array.size(), .shape = intern(array.shape())});
  values_.emplace(made.id, array);
  return made;
}

Expr Pool::data(std::span<const double> numbers) { return data(Array({std::ssize(numbers)}, numbers)); }

Expr Pool::input(const Shape& shape) {
  return append({.kind = Kind::kInput, .moves = true, .size = element_count(shape), .shape = intern(shape)});
}

Expr Pool::add(ExprNode node, const Shape& shape) {
  node.size = element_count(shape);
  if (node.size == 0) return data(Array(shape, Buffer(0)));
  node.shape = intern(shape);
  node.moves = std::ranges::any_of(node.inputs, [&](Id input) { return nodes_[input].moves; });
  const uint64_t hash = hash_of(node);
  for (auto [candidate, end] = by_hash_.equal_range(hash); candidate != end; ++candidate) {
    if (same(nodes_[candidate->second], node)) return at(candidate->second);
  }
  const Expr made = append(std::move(node));
  by_hash_.emplace(hash, made.id);
  return made;
}

const Array& Pool::value(Id id) {
  if (const Array* known = known_value(id)) return *known;
  const ExprNode& node = nodes_[id];
  if (node.kind == Kind::kNumber) return values_[id] = Array(*node.shape, std::span(&node.number, 1));
  Array result =
      node.kind == Kind::kView ? value(node.inputs[0]).view(*node.shape, node.offset) : Program::fold(at(id));
  return values_[id] = std::move(result);
}

const Array* Pool::known_value(Id id) const {
  const auto found = values_.find(id);
  return found == values_.end() ? nullptr : &found->second;
}

Ids Pool::reachable(std::span<const Id> roots) {
  return reachable(roots, [](Id) { return false; });
}

void Pool::spell(Id id, std::string_view text) {
  if (nodes_[id].spelling.empty()) nodes_[id].spelling = text;
}

std::string_view Pool::keep_text(std::string text) {
  return *texts_.emplace_back(std::make_shared<const std::string>(std::move(text)));
}

const Shape* Pool::intern(const Shape& shape) {
  if (const auto found = shapes_.find(shape); found != shapes_.end()) return found->second.get();
  return shapes_.emplace(shape, std::make_shared<const Shape>(shape)).first->second.get();
}

Expr Pool::append(ExprNode node) {
  if (nodes_.size() % 4096 == 0) memory.require(static_cast<double>(nodes_.size() * sizeof(ExprNode)), "the model");
  nodes_.push_back(std::move(node));
  return at(size() - 1);
}

void Pool::sort_ids(Ids& ids) { std::ranges::sort(ids); }

}  // namespace bsm
