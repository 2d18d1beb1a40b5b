#include "expr/program.h"

#include <algorithm>

#include "expr/compiler.h"

namespace bsm {

Program::Program(Pool& pool, const Exprs& inputs, const Exprs& early, const Exprs& late) {
  Compiler(pool, *this).compile(inputs, early, late);
}

Array Program::fold(Expr constant) {
  constant.pool->memory.require_doubles(static_cast<double>(constant.size()), "a constant");
  Buffer result(constant.size());
  Program program;
  Compiler(*constant.pool, program).compile_constant(constant, result.data());
  program.run();
  return {constant.shape(), std::move(result)};
}

void Program::run(const double* inputs) {
  std::copy_n(inputs, input_size_, workspace_.data());
  run();
}

void Program::copy_outputs(size_t first, double* to) const {
  for (const auto output : std::span(outputs_).subspan(first)) {
    if (output.size() == 1) {
      *to++ = output[0];
    } else {
      to = std::ranges::copy(output, to).out;
    }
  }
}

Program::Movable::Movable(Program& program, std::span<const double> array)
    : home_(array), pinned_(array.size() < kTileSize) {
  const auto inside = [&](const double* address) {
    return std::less_equal()(array.data(), address) && std::less()(address, array.data() + array.size());
  };
  const auto pin = [&](const double* address) { pinned_ = pinned_ || inside(address); };
  for (const Instruction& instruction : program.instructions_) std::ranges::for_each(instruction.in, pin);
  for (const auto& [id, call] : program.calls_) std::ranges::for_each(call.ports, pin, &Port::value);
  for (const auto& loop : program.loops_) {
    std::ranges::for_each(loop->scalars, pin);
    for (LoopStep& step : loop->steps) {
      if (step.out == array.data() && step.out_size == std::ssize(array)) writers_.push_back(&step.out);
      for (Stream& stream : step.in) {
        if (stream.data == array.data()) readers_.push_back(&stream.data);
        if (stream.data != array.data()) pin(stream.data);
      }
    }
  }
  // An input that is passed straight on must stay where the output is read.
  for (const auto output : program.outputs_) pinned_ = pinned_ || (writers_.empty() && inside(output.data()));
}

void Program::Movable::read_from(const double* from) {
  if (pinned_) std::copy_n(from, home_.size(), const_cast<double*>(home_.data()));
  for (size_t i = 0; !pinned_ && i < readers_.size(); ++i) *readers_[i] = from;
}

void Program::Movable::write_to(double* to) {
  if (pinned_) return;
  read_from(to);
  for (double** writer : writers_) *writer = to;
}

void Program::Movable::collect(double* to) const {
  if (pinned_) std::ranges::copy(home_, to);
}

Kernel* Program::kernel(Id call) const {
  const auto found = calls_.find(call);
  return found == calls_.end() ? nullptr : found->second.kernel.get();
}

std::optional<Error> Program::failure() const {
  for (const auto& [id, call] : calls_) {
    if (auto error = call.kernel->failure()) return error;
  }
  return std::nullopt;
}

void Program::execute(size_t begin, size_t end) {
  for (const Instruction& next : std::span(instructions_).subspan(begin, end - begin)) {
    if (next.scalar != nullptr) {
      *next.out = next.scalar(*next.in[0], *next.in[1], *next.in[2]);
    } else if (next.loop != nullptr) {
      run_loop(*next.loop);
    } else if (next.in[0] == nullptr) {
      next.call->kernel->forward(next.call->ports, next.call->out);
    } else {
      next.call->kernel->backward(next.call->ports, next.call->out, next.in[0]);
    }
  }
}

std::vector<Array> evaluate(const Exprs& inputs, const double* point, const Exprs& outputs) {
  if (outputs.empty()) return {};
  Program program(*outputs[0].pool, inputs, outputs);
  program.run(point);
  std::vector<Array> results;
  for (size_t i = 0; i < outputs.size(); ++i) results.emplace_back(outputs[i].shape(), program.output(i));
  return results;
}

}  // namespace bsm
