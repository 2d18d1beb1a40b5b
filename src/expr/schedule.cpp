#include "expr/schedule.h"

#include <algorithm>

namespace bsm {
namespace {

// An array this small stays in the cache, so reading it back is cheaper than any arithmetic.
constexpr int64_t kCachedSize = 8192;
// An array this large is computed again even where that is dear, since its memory counts.
constexpr int64_t kHugeSize = 1 << 20;
constexpr int32_t kDearCost = 8;
constexpr int32_t kHighestCost = 40;

Role role_of(Expr node) {
  switch (node->kind) {
    case Kind::kView:
      return Role::kAlias;
    case Kind::kMap:
      return node.size() == 1 ? Role::kSerial : Role::kTiled;
    case Kind::kBroadcast:
    case Kind::kGather:
      return Role::kTiled;
    case Kind::kReduce:
    case Kind::kScatter:
      return Role::kSink;
    case Kind::kCall:
    case Kind::kPullback:
      return Role::kSerial;
    default:
      refuse(Status::kInternalError, "internal", "", "an expression reads a value that it was not given");
  }
}

bool is_dear(Expr node) {
  if (node->kind != Kind::kMap) return false;
  const Fn function = node->function;
  if (function == Fn::kNegate || function == Fn::kSquare || function == Fn::kAbs) return false;
  return node->inputs.size() == 1 || function == Fn::kPower || function == Fn::kAtan2;
}

void assign_level(Schedule& schedule, Task& task, int32_t lowest) {
  if (task.role == Role::kLeaf) return;
  const bool looped = task.role == Role::kTiled || task.role == Role::kSink;
  task.level = task.role == Role::kAlias ? -1 : lowest;
  for (const int32_t index : task.operands) {
    const Task& operand = schedule.tasks[index];
    task.level = std::max(task.level, operand.level + static_cast<int32_t>(looped && !Schedule::fuses(task, operand)));
  }
}

// A tiled node that several loops read is either stored by the first of them, or computed again in each.
void choose_storage(Schedule& schedule, const std::vector<bool>& needs_memory) {
  std::vector<Task>& tasks = schedule.tasks;
  Indices cost(tasks.size());
  for (size_t i = 0; i < tasks.size(); ++i) {
    if (tasks[i].role != Role::kTiled || needs_memory[i]) continue;
    cost[i] = is_dear(tasks[i].node) ? kDearCost : 1;
    for (const int32_t operand : tasks[i].operands) cost[i] = std::min(cost[i] + cost[operand], kHighestCost);
  }
  std::vector<std::pair<int32_t, int32_t>> read_between(tasks.size(), {INT32_MAX, -1});
  for (size_t i = tasks.size(); i-- > 0;) {
    Task& task = tasks[i];
    auto [first, last] = read_between[i];
    if (task.role == Role::kTiled && !needs_memory[i]) {
      const int64_t size = task.node.size();
      const int32_t bearable = size <= kCachedSize ? 0 : size < kHugeSize ? kDearCost : kHighestCost;
      task.stored = first < last && cost[i] >= bearable;
      task.level = first;
    }
    if (task.stored) first = last = task.level;
    for (const int32_t operand : task.operands) {
      if (!Schedule::fuses(task, tasks[operand])) continue;
      read_between[operand] = {std::min(read_between[operand].first, first),
                               std::max(read_between[operand].second, last)};
    }
  }
}

}  // namespace

int32_t Schedule::task_of(Id id) const {
  const auto index = static_cast<int32_t>(std::ranges::lower_bound(ids, id) - ids.begin());
  const Task& task = tasks[index];
  const bool reshaped = task.role == Role::kAlias && task.node.size() == task.node.input(0).size();
  return reshaped ? task.operands[0] : index;
}

bool Schedule::fuses(const Task& user, const Task& operand) {
  const bool elementwise = user.role == Role::kSink || (user.role == Role::kTiled && user.node->kind == Kind::kMap);
  return elementwise && operand.role == Role::kTiled && operand.node.size() == user.loop_size();
}

Schedule make_schedule(Pool& pool, const Ids& early, const Ids& late, const std::function<bool(Id)>& is_leaf) {
  Ids roots = early;
  roots.insert(roots.end(), late.begin(), late.end());
  Schedule schedule{.ids = pool.reachable(roots, is_leaf), .tasks = {}};
  std::vector<Task>& tasks = schedule.tasks;
  tasks.reserve(schedule.ids.size());
  std::vector<bool> needs_memory(schedule.ids.size());
  for (const Id id : schedule.ids) {
    Task task{.node = pool.at(id), .role = is_leaf(id) ? Role::kLeaf : role_of(pool.at(id))};
    const bool reshaped = task.role == Role::kAlias && task.node.size() == task.node.input(0).size();
    for (size_t i = 0; task.role != Role::kLeaf && i < task.node->inputs.size(); ++i) {
      const int32_t operand = task.operands.emplace_back(schedule.task_of(task.node->inputs[i]));
      if (!reshaped && !Schedule::fuses(task, tasks[operand])) needs_memory[operand] = true;
    }
    tasks.push_back(std::move(task));
  }
  for (const Id root : roots) needs_memory[schedule.task_of(root)] = true;

  std::vector<bool> is_early(tasks.size());
  for (const Id root : early) is_early[schedule.task_of(root)] = true;
  for (size_t i = tasks.size(); i-- > 0;) {
    for (const int32_t operand : tasks[i].operands) is_early[operand] = is_early[operand] || is_early[i];
  }
  for (size_t i = 0; i < tasks.size(); ++i) {
    if (!is_early[i]) continue;
    assign_level(schedule, tasks[i], 0);
    schedule.first_late_level = std::max(schedule.first_late_level, tasks[i].level + 1);
  }
  for (size_t i = 0; i < tasks.size(); ++i) {
    if (!is_early[i]) assign_level(schedule, tasks[i], schedule.first_late_level);
  }
  choose_storage(schedule, needs_memory);
  return schedule;
}

}  // namespace bsm
