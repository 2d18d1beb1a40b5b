// Log-sum-exp over the pivot, with one item in each lane.
#include <algorithm>

#include "discrete/table_kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "discrete/batch_kernels.cpp"
#include <hwy/foreach_target.h>

#include "elimination/cells-inl.h"
#include "linalg/vector_math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bsm::HWY_NAMESPACE {
namespace {

// The sum of the inputs for one state of the pivot, with zeros past the last lane.
HWY_INLINE void add_inputs(const TableBatch& batch, const TableSpaces& spaces, const BlockSlots& slots, int64_t state, int64_t count,
                           double* spare, double* out) {
  if (batch.spaces.empty()) each_vector(count, [=](int64_t i) HWY_ATTR { store(zeros(), out + i); });
  for (int64_t input = 0; input < std::ssize(batch.spaces); ++input) {
    const double* from = slots.read(input, spaces[batch.spaces[input]].value + state * batch.pivot_strides[input], spare);
    each_padded(from, count, zeros(), [=](int64_t i, Vec value) HWY_ATTR { store(input == 0 ? value : value + load(out + i), out + i); });
  }
}

// An impossible item has nothing to be measured from.
HWY_INLINE Vec reference(Vec log_value) { return hn::IfThenZeroElse(log_value == splat(-kInfinity), log_value); }

HWY_FLATTEN double sum_batch(const TableBatch& batch, const TableSpaces& spaces, double* messages, double* registers) {
  const int64_t block = batch.block;
  const int64_t states = batch.states;
  double total = 0;
  for (int64_t begin = 0; begin < batch.items; begin += block) {
    const int64_t count = std::min(block, batch.items - begin);
    const BlockSlots slots(batch.firsts, begin / block, count);
    for (int64_t state = 0; state < states; ++state) add_inputs(batch, spaces, slots, state, count, registers + states * block, registers + state * block);
    double* const out = messages + batch.first_message + begin;
    each_vector(count, [=](int64_t i) HWY_ATTR {
      Vec peak = load(registers + i);
      for (int64_t state = 1; state < states; ++state) peak = hn::Max(peak, load(registers + state * block + i));
      peak = reference(peak);
      Vec sum = zeros();
      for (int64_t state = 0; state < states; ++state) sum += vector_exp(load(registers + state * block + i) - peak);
      store(vector_log(sum) + peak, out + i);
    });
    if (batch.is_last) total += sum_of(count, [=](int64_t i) HWY_ATTR { return load(out + i); });
  }
  return total;
}

HWY_FLATTEN void pull_back_batch(const TableBatch& batch, const TableSpaces& spaces, double seed, double* registers, const PivotPosteriors& posteriors) {
  double* const weights = registers;
  double* const spare = registers + batch.block;
  for (int64_t begin = 0; begin < batch.items; begin += batch.block) {
    const int64_t count = std::min(batch.block, batch.items - begin);
    const BlockSlots slots(batch.firsts, begin / batch.block, count);
    const double* const message = spaces.messages.value + batch.first_message + begin;
    const double* const seeds = batch.is_last ? nullptr : spaces.messages.adjoint + batch.first_message + begin;
    for (int64_t state = 0; state < batch.states; ++state) {
      add_inputs(batch, spaces, slots, state, count, spare, weights);
      each_vector(count, [=](int64_t i) HWY_ATTR {
        store(vector_exp(load(weights + i) - reference(load(message + i))) * (seeds != nullptr ? load(seeds + i) : splat(seed)), weights + i);
      });
      for (int64_t input = 0; input < std::ssize(batch.spaces); ++input) {
        double* const adjoint = spaces[batch.spaces[input]].adjoint;
        if (adjoint != nullptr) slots.add(input, adjoint + state * batch.pivot_strides[input], spare, [=](int64_t i) HWY_ATTR { return load(weights + i); });
      }
      for (int64_t i = 0; posteriors.out != nullptr && i < count; ++i) {
        posteriors.out[posteriors.firsts[batch.steps[(begin + i) % batch.steps.size()]] + state] += weights[i];
      }
    }
  }
}

}  // namespace
}  // namespace bsm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bsm {

HWY_EXPORT(sum_batch);
HWY_EXPORT(pull_back_batch);

double sum_batch(const TableBatch& batch, const TableSpaces& spaces, double* messages, double* registers) {
  return HWY_DYNAMIC_DISPATCH(sum_batch)(batch, spaces, messages, registers);
}

void pull_back_batch(const TableBatch& batch, const TableSpaces& spaces, double seed, double* registers, const PivotPosteriors& posteriors) {
  HWY_DYNAMIC_DISPATCH(pull_back_batch)(batch, spaces, seed, registers, posteriors);
}

}  // namespace bsm
#endif
