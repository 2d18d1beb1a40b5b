#include "expr/compiler.h"

#include <algorithm>
#include <tuple>

namespace bsm {

void Compiler::compile(const Exprs& inputs, const Exprs& early, const Exprs& late) {
  for (const Expr input : inputs)
    input_offsets_[input.id] = std::exchange(program_.input_size_, program_.input_size_ + input.size());
  // A constant's broadcast is cheaper to repeat than to store.
  const auto is_leaf = [&](Id id) {
    return pool_[id].moves ? input_offsets_.contains(id) : pool_[id].kind != Kind::kBroadcast;
  };
  schedule_ = make_schedule(pool_, ids_of(early), ids_of(late), is_leaf);
  addresses_.resize(schedule_.tasks.size());
  place();
  emit();
  for (const Exprs* outputs : {&early, &late}) {
    for (const Expr output : *outputs)
      program_.outputs_.emplace_back(addresses_[schedule_.task_of(output.id)], output.size());
  }
}

void Compiler::compile_constant(Expr constant, double* out) {
  const auto is_leaf = [&](Id id) { return pool_[id].kind == Kind::kNumber || pool_.known_value(id) != nullptr; };
  schedule_ = make_schedule(pool_, {constant.id}, {}, is_leaf);
  addresses_.resize(schedule_.tasks.size());
  addresses_.back() = out;
  place();
  emit();
}

void Compiler::place() {
  const std::vector<Task>& tasks = schedule_.tasks;
  Shape offsets(tasks.size(), -1);
  int64_t used = round_up(program_.input_size_, kMaxLanes);
  // Scalars are packed. An array is aligned, and followed by room for a vector that overruns it.
  for (const bool scalars : {true, false}) {
    for (size_t i = 0; i < tasks.size(); ++i) {
      const Task& task = tasks[i];
      const bool computed =
          task.role != Role::kLeaf && task.role != Role::kAlias && task.stored && addresses_[i] == nullptr;
      const bool packed = task.node.size() == 1 && task.role != Role::kTiled;
      if ((!computed && task.node->kind != Kind::kNumber) || packed != scalars) continue;
      offsets[i] = scalars ? used : round_up(used, kMaxLanes);
      used = offsets[i] + task.node.size() + (scalars ? 0 : kMaxLanes);
    }
  }
  pool_.memory.require_doubles(static_cast<double>(used), "the workspace");
  program_.workspace_ = Buffer(used);
  double* const base = program_.workspace_.data();
  for (size_t i = 0; i < tasks.size(); ++i) {
    const Task& task = tasks[i];
    if (offsets[i] >= 0) {
      addresses_[i] = base + offsets[i];
      *addresses_[i] = task.node->number;
    } else if (task.role == Role::kAlias) {
      if (tasks[task.operands[0]].stored) addresses_[i] = addresses_[task.operands[0]] + task.node->offset;
    } else if (task.role == Role::kLeaf && task.node->moves) {
      addresses_[i] = base + input_offsets_.at(task.node.id);
    } else if (task.role == Role::kLeaf) {
      // Nothing writes to a leaf.
      addresses_[i] = const_cast<double*>(program_.constants_.emplace_back(value_of(task.node)).data());
    }
    if (task.node->kind == Kind::kPullback) pullback_of_[task.operands[0]] = static_cast<int32_t>(i);
  }
}

void Compiler::emit() {
  const std::vector<Task>& tasks = schedule_.tasks;
  last_loop_.assign(tasks.size(), -1);
  uses_.resize(tasks.size());
  Indices order;
  for (int32_t i = 0; i < std::ssize(tasks); ++i) {
    if (tasks[i].stored && tasks[i].role != Role::kLeaf && tasks[i].role != Role::kAlias) order.push_back(i);
  }
  const auto group = [&](int32_t i) {
    return std::pair(tasks[i].level, tasks[i].role == Role::kSerial ? INT64_MAX : tasks[i].loop_size());
  };
  std::ranges::stable_sort(order, {}, group);
  for (auto next = order.begin(); next != order.end();) {
    const int32_t first = *next;
    if (tasks[first].role == Role::kSerial) {
      emit_serial(*next++);
    } else {
      const auto end = std::find_if(next, order.end(), [&](int32_t i) { return group(i) != group(first); });
      emit_loop({std::exchange(next, end), end});
    }
    if (tasks[first].level < schedule_.first_late_level) program_.early_count_ = program_.instructions_.size();
  }
}

void Compiler::emit_serial(int32_t index) {
  const Task& task = schedule_.tasks[index];
  const Expr node = task.node;
  Program::Instruction& instruction = program_.instructions_.emplace_back();
  if (node->kind == Kind::kMap) {
    instruction.scalar = rules_of(node->function).scalar;
    instruction.out = addresses_[index];
    for (size_t i = 0; i < instruction.in.size(); ++i)
      instruction.in[i] = addresses_[task.operands[i % task.operands.size()]];
    return;
  }
  if (node->kind == Kind::kPullback) {
    instruction.call = &program_.calls_.at(node->inputs[0]);
    instruction.in[0] = addresses_[task.operands[1]];
    return;
  }
  Program::Call& call = program_.calls_[node.id];
  instruction.call = &call;
  call.operation = node->operation;
  call.out = addresses_[index];
  for (const int32_t operand : task.operands) call.ports.push_back({addresses_[operand]});
  std::vector<bool> wanted(call.ports.size());
  if (const auto pullback = pullback_of_.find(index); pullback != pullback_of_.end()) {
    double* adjoint = addresses_[pullback->second];
    for (const int32_t i : *schedule_.tasks[pullback->second].node->indices) {
      wanted[i] = true;
      call.ports[i].adjoint = std::exchange(adjoint, adjoint + node.input(i).size());
    }
  }
  call.kernel = node->operation->kernel(node, wanted);
}

// The roots, and every node behind them that has no memory of its own.
std::vector<Compiler::Member> Compiler::loop_members(const Indices& roots) {
  const auto loop = static_cast<int32_t>(program_.loops_.size());
  Indices found = roots;
  for (size_t next = 0; next < found.size(); ++next) {
    for (const int32_t operand : schedule_.tasks[found[next]].operands) {
      if (schedule_.tasks[operand].stored) continue;
      ++uses_[operand];
      if (std::exchange(last_loop_[operand], loop) != loop) found.push_back(operand);
    }
  }
  std::ranges::sort(found);
  std::vector<Member> members;
  for (const int32_t index : found) {
    const Task& task = schedule_.tasks[index];
    members.push_back(
        {index, task.operands, task.node->kind == Kind::kMap ? rules_of(task.node->function).loop : nullptr});
  }
  pair_members(members);
  return members;
}

void Compiler::pair_members(std::vector<Member>& members) {
  const std::vector<Task>& tasks = schedule_.tasks;
  // From the last, so that a member takes in an operand before that can take in another.
  for (auto member = members.rbegin(); member != members.rend(); ++member) {
    const Expr outer = tasks[member->task].node;
    const bool total = outer->kind == Kind::kReduce && outer.size() == 1;
    for (size_t position = 0; (total || outer->kind == Kind::kMap) && position < member->operands.size(); ++position) {
      const int32_t operand = member->operands[position];
      const Expr inner = tasks[operand].node;
      if (tasks[operand].stored || uses_[operand] != 1 || inner->kind != Kind::kMap) continue;
      const Loop loop = total ? summed_loop(inner->function) : paired_loop(outer->function, position, inner->function);
      if (loop == nullptr) continue;
      Indices operands = std::exchange(std::ranges::lower_bound(members, operand, {}, &Member::task)->operands, {});
      if (member->operands.size() == 2) operands.push_back(member->operands[1 - position]);
      *member = {member->task, std::move(operands), loop};
      uses_[operand] = 0;
      break;
    }
  }
  std::erase_if(members, [](const Member& member) { return member.operands.empty(); });
}

void Compiler::emit_loop(const Indices& roots) {
  const std::vector<Task>& tasks = schedule_.tasks;
  const std::vector<Member> members = loop_members(roots);
  FusedLoop& loop = *program_.loops_.emplace_back(std::make_unique<FusedLoop>());
  loop.size = tasks[roots[0]].loop_size();
  int64_t scalars = 0;
  for (const Member& member : members) {
    scalars += std::ranges::count_if(member.operands, [&](int32_t operand) { return tasks[operand].node.size() == 1; });
  }
  loop.spread = Buffer(scalars * kMaxLanes);
  std::vector<double*> free;
  size_t registers = 0;
  for (const Member& member : members) {
    if (!tasks[member.task].stored) {
      if (free.empty() && registers == program_.registers_.size()) program_.registers_.emplace_back(kTileSize);
      if (free.empty()) free.push_back(program_.registers_[registers++].data());
      addresses_[member.task] = free.back();
      free.pop_back();
    }
    loop.steps.push_back(loop_step(member, loop));
    for (const int32_t operand : member.operands) {
      if (!tasks[operand].stored && --uses_[operand] == 0) free.push_back(addresses_[operand]);
    }
  }
  program_.instructions_.push_back({.loop = &loop});
}

LoopStep Compiler::loop_step(const Member& member, FusedLoop& loop) {
  const Task& task = schedule_.tasks[member.task];
  const Expr node = task.node;
  LoopStep step{.kind = node->kind,
                .loop = member.loop,
                .out = addresses_[member.task],
                .out_size = node.size(),
                .indices = node->indices};
  step.out_follows = task.role == Role::kTiled && task.stored ? -1 : 0;
  const bool elementwise = task.role == Role::kSink || node->kind == Kind::kMap;
  for (size_t i = 0; i < member.operands.size(); ++i) {
    const Task& operand = schedule_.tasks[member.operands[i]];
    step.in[i].data = addresses_[member.operands[i]];
    if (member.loop != nullptr && operand.node.size() == 1) {
      loop.scalars.push_back(step.in[i].data);
      step.in[i] = {loop.spread.data() + (loop.scalars.size() - 1) * kMaxLanes, 0};
    } else if (elementwise && operand.stored) {
      step.in_follows[i] = -1;
    }
  }

  if (node->kind == Kind::kBroadcast) step.repetition = Repetition(node.input(0).shape(), node.shape());
  if (node->kind == Kind::kReduce) step.repetition = Repetition(node.shape(), node.input(0).shape());
  if (node->kind == Kind::kGather) step.has_holes = std::ranges::min(*node->indices) < 0;
  return step;
}

}  // namespace bsm
