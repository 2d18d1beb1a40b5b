// Array expressions as a shared, append-only table. A node's inputs come before it, so no pass needs recursion, and
// equal nodes are one node.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "expr/functions.h"
#include "support/array.h"
#include "support/limits.h"

namespace bsm {

class Operation;
class Pool;
using Id = int32_t;
using Ids = std::vector<Id>;

enum class Kind : uint8_t {
  kNumber,     // one value, in `number`
  kData,       // an array, kept by the pool
  kInput,      // given at each evaluation
  kView,       // consecutive elements of the input from `offset`, in any shape
  kMap,        // `function` of inputs that each have this size, or one element
  kBroadcast,  // the input repeated to this shape
  kReduce,     // the input summed down to this shape, which broadcasts to the input's
  kGather,     // out[i] = input[indices[i]], and NaN where the index is negative
  kScatter,    // out[indices[i]] += input[i]
  kCall,       // `operation` of the inputs
  kPullback,   // inputs: a call and its adjoint. The adjoints of the call's inputs at `indices`, end to end.
};

struct ExprNode {
  Kind kind = Kind::kNumber;
  Fn function = Fn::kNegate;
  bool moves = false;  // depends on an input
  int32_t offset = 0;
  int64_t size = 1;
  const Shape* shape = nullptr;
  double number = 0;
  Ids inputs{};
  std::shared_ptr<const Indices> indices{};
  std::shared_ptr<const Operation> operation{};
  std::string_view spelling{};  // how the model text wrote it, if it did
};

// A node and its pool. The default one is null, which stands for an exact zero in adjoints and affine forms.
struct Expr {
  Pool* pool = nullptr;
  Id id = -1;

  explicit operator bool() const { return pool != nullptr; }
  bool operator==(const Expr&) const = default;
  const ExprNode* operator->() const;
  const Shape& shape() const { return *(*this)->shape; }
  int64_t size() const { return (*this)->size; }
  int64_t rank() const { return std::ssize(shape()); }
  Expr input(size_t index) const { return {pool, (*this)->inputs[index]}; }
  std::vector<Expr> inputs() const;
};
using Exprs = std::vector<Expr>;

class Pool {
 public:
  Expr at(Id id) { return id < 0 ? Expr{} : Expr{this, id}; }
  Exprs at(std::span<const Id> ids);
  const ExprNode& operator[](Id id) const { return nodes_[id]; }
  Id size() const { return static_cast<Id>(nodes_.size()); }

  Expr number(double value);
  Expr data(const Array& array);
  Expr data(std::span<const double> numbers);
  Expr input(const Shape& shape);
  // Adds the node as it is. The builders of build.h check and simplify first.
  Expr add(ExprNode node, const Shape& shape);

  // The value of a node that does not move. It is worked out on first request, and kept.
  const Array& value(Id id);
  const Array* known_value(Id id) const;

  // The nodes that the roots reach, inputs first. The walk includes a node for which `stop` holds, but not its inputs.
  template <class Stop>
  Ids reachable(std::span<const Id> roots, Stop stop);
  Ids reachable(std::span<const Id> roots);

  // The first spelling stays. `text` must lie in a string that was given to keep_text.
  void spell(Id id, std::string_view text);
  std::string_view keep_text(std::string text);

  MemoryLimit memory;

 private:
  const Shape* intern(const Shape& shape);
  Expr append(ExprNode node);
  static void sort_ids(Ids& ids);

  std::deque<ExprNode> nodes_;
  std::unordered_multimap<uint64_t, Id> by_hash_;
  // Shared, so that a copy of the pool keeps the addresses that its nodes hold.
  std::map<Shape, std::shared_ptr<const Shape>> shapes_;
  std::vector<std::shared_ptr<const std::string>> texts_;
  std::unordered_map<Id, Array> values_;
  std::vector<uint32_t> visits_;
  uint32_t visit_ = 0;
};

inline const ExprNode* Expr::operator->() const { return &(*pool)[id]; }

Ids ids_of(std::span<const Expr> exprs);
inline const Array& value_of(Expr constant) { return constant.pool->value(constant.id); }

template <class Stop>
Ids Pool::reachable(std::span<const Id> roots, Stop stop) {
  visits_.resize(nodes_.size());
  ++visit_;
  Ids found;
  const auto visit = [&](Id id) {
    if (std::exchange(visits_[id], visit_) != visit_) found.push_back(id);
  };
  for (const Id root : roots) visit(root);
  for (size_t next = 0; next < found.size(); ++next) {
    if (stop(found[next])) continue;
    for (const Id input : nodes_[found[next]].inputs) visit(input);
  }
  sort_ids(found);
  return found;
}

}  // namespace bsm
