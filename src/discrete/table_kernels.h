// The forward and backward passes of a table plan's stages. Going backward, a message's adjoint is the posterior of its
// separator.
#pragma once

#include "discrete/table_plan.h"
#include "expr/operation.h"

namespace bsm {

struct TableSpaces {
  Ports operands;
  Port messages;
  double* chances;
  const std::vector<bool>& read_once;  // such an operand's adjoint is written, not added to

  const Port& operator[](int32_t space) const { return space == TableFactors::kMessages ? messages : operands[space]; }
};

// Where the posterior of each step's pivot goes, if it is wanted.
struct PivotPosteriors {
  double* out = nullptr;
  const int64_t* firsts = nullptr;  // by step
};

inline int64_t batch_registers(const TableBatch& batch) { return (batch.states + 3) * batch.block; }
// Returns what the batch adds to the result. A last batch, whose posteriors need nothing later, also takes its backward
// pass here with a seed of 1, while its tables are in the cache.
double sum_batch(const TableBatch& batch, const TableSpaces& spaces, double* messages, double* registers,
                 const PivotPosteriors& posteriors);
void pull_back_batch(const TableBatch& batch, const TableSpaces& spaces, double* registers,
                     const PivotPosteriors& posteriors);

// What a run keeps between its passes. For a step taken in logs, the first two hold logs.
struct RunMemory {
  explicit RunMemory(const TableRun& run);

  Buffer weights;  // by step: the pivot's table, with the message that came in
  Buffer sums;     // by step: the message that went out, in the same scale
  std::vector<uint8_t> in_logs;
};

// Steps whose single tables are prepared together, while they stay in the cache.
inline constexpr int64_t kChunkSteps = 128;
inline int64_t run_registers(const TableRun& run) {
  return (5 * int64_t{run.states} + 4 + 2 * kChunkSteps) * round_up(run.states, kMaxLanes) + kChunkSteps;
}
void sum_run(const TableRun& run, const TableSpaces& spaces, RunMemory& memory, double* messages, double* registers);
void pull_back_run(const TableRun& run, const TableSpaces& spaces, const RunMemory& memory, double* registers,
                   const PivotPosteriors& posteriors);

}  // namespace bsm
