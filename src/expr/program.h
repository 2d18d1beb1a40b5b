// Expressions compiled to straight-line work on fixed addresses. Running one allocates nothing.
#pragma once

#include <deque>
#include <memory>
#include <unordered_map>
#include <vector>

#include "expr/fused_loop.h"
#include "expr/operation.h"
#include "expr/pool.h"

namespace bsm {

// Does not need the pool once it is made.
class Program {
 public:
  Program() = default;
  // Any node may serve as an input. The outputs are `early` and then `late`.
  Program(Pool& pool, const Exprs& inputs, const Exprs& early, const Exprs& late = {});
  // The value of a node that does not move.
  static Array fold(Expr constant);

  // The inputs, end to end.
  double* inputs() { return workspace_.data(); }
  int64_t input_size() const { return input_size_; }
  void run() { execute(0, early_count_); }
  void run(const double* inputs);
  // Follows run().
  void run_late() { execute(early_count_, instructions_.size()); }
  std::span<const double> output(size_t index) const { return outputs_[index]; }
  // The outputs from `first` on, end to end.
  void copy_outputs(size_t first, double* to) const;

  // Lets an array that only loops touch, as a whole, be moved between runs; else moving it copies.
  class Movable {
   public:
    Movable() = default;
    Movable(Program& program, std::span<const double> array);
    // Before a run. An output may then overrun by a vector, as a buffer's padding allows.
    void read_from(const double* from);
    void write_to(double* to);
    // After a run that was to write there.
    void collect(double* to) const;

   private:
    std::span<const double> home_;
    std::vector<const double**> readers_;
    std::vector<double**> writers_;
    bool pinned_ = true;
  };

  // Null if the program does not make this call.
  Kernel* kernel(Id call) const;
  // Why a call gave no answer in the last run.
  std::optional<Error> failure() const;

 private:
  friend class Compiler;

  struct Call {
    std::shared_ptr<const Operation> operation;
    std::unique_ptr<Kernel> kernel;
    std::vector<Port> ports;
    double* out = nullptr;
  };

  // A scalar function, a loop, a call, or (with a seed in in[0]) a call's pullback.
  struct Instruction {
    double (*scalar)(double, double, double) = nullptr;
    std::array<const double*, 3> in{};
    double* out = nullptr;
    FusedLoop* loop = nullptr;
    Call* call = nullptr;
  };

  void execute(size_t begin, size_t end);

  std::vector<Instruction> instructions_;
  size_t early_count_ = 0;
  int64_t input_size_ = 0;
  Buffer workspace_;
  std::vector<Buffer> registers_;
  std::vector<Array> constants_;
  std::vector<std::unique_ptr<FusedLoop>> loops_;
  std::map<Id, Call> calls_;
  std::vector<std::span<const double>> outputs_;
};

// The outputs at one point, for work that is not repeated.
std::vector<Array> evaluate(const Exprs& inputs, const double* point, const Exprs& outputs);

}  // namespace bsm
