// Turns a schedule into a Program: gives each stored node an address, and each loop its steps and tile registers.
#pragma once

#include "expr/program.h"
#include "expr/schedule.h"

namespace bsm {

class Compiler {
 public:
  Compiler(Pool& pool, Program& program) : pool_(pool), program_(program) {}

  void compile(const Exprs& inputs, const Exprs& early, const Exprs& late);
  void compile_constant(Expr constant, double* out);

 private:
  void place();
  void emit();
  void emit_serial(int32_t index);
  void emit_loop(const Indices& roots);
  // A task as one step of a loop, perhaps with the operand that it has taken in.
  struct Member {
    int32_t task;
    Indices operands;
    Loop loop;
  };
  std::vector<Member> loop_members(const Indices& roots);
  void pair_members(std::vector<Member>& members);
  LoopStep loop_step(const Member& member, FusedLoop& loop);

  Pool& pool_;
  Program& program_;
  Schedule schedule_;
  std::unordered_map<Id, int64_t> input_offsets_;
  std::unordered_map<int32_t, int32_t> pullback_of_;
  std::vector<double*> addresses_;  // of each task; for one that is not stored, its register in the current loop
  Indices last_loop_;               // the last loop that each task was a member of
  Indices uses_;                    // left in the current loop
};

}  // namespace bsm
