// Decides when each node is computed, which nodes share a loop, and which are worth memory of their own.
//
// Work is done level by level: first a level's loops, one for each array size, then its serial nodes in order.
#pragma once

#include <functional>
#include <vector>

#include "expr/pool.h"

namespace bsm {

enum class Role : uint8_t {
  kLeaf,    // an input or a constant
  kAlias,   // a view into another node's memory
  kSerial,  // a scalar function, a call or a pullback
  kTiled,   // made a tile at a time
  kSink,    // a sum that takes a tile at a time
};

struct Task {
  Expr node;
  Role role = Role::kLeaf;
  bool stored = true;
  int32_t level = -1;
  Indices operands{};  // tasks; a mere change of shape is looked through

  int64_t loop_size() const { return role == Role::kSink ? node.input(0).size() : node.size(); }
};

struct Schedule {
  Ids ids;  // of the tasks, ascending
  std::vector<Task> tasks;
  int32_t first_late_level = 0;

  int32_t task_of(Id id) const;
  // Whether `user` takes `operand` tile by tile within its own loop.
  static bool fuses(const Task& user, const Task& operand);
};

// Everything that the `early` roots need is done before anything that only the `late` ones do.
Schedule make_schedule(Pool& pool, const Ids& early, const Ids& late, const std::function<bool(Id)>& is_leaf);

}  // namespace bsm
