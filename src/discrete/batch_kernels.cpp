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

// The sum of the inputs for one state of the pivot, with zeros past the last lane. Those that all lanes share go first.
HWY_INLINE void add_inputs(const TableBatch& batch, const TableSpaces& spaces, const BlockSlots& slots, int64_t state,
                           int64_t count, double* spare, double* out) {
  const auto cells = [&](int64_t input) {
    return spaces[batch.spaces[input]].value + state * batch.pivot_strides[input];
  };
  double shared = 0;
  for (int64_t input = 0; input < std::ssize(batch.spaces); ++input)
    shared += slots.is_shared(input) ? slots.first(input, cells(input)) : 0;
  bool started = false;
  for (int64_t input = 0; input < std::ssize(batch.spaces); ++input) {
    if (slots.is_shared(input)) continue;
    each_padded(slots.read(input, cells(input), spare), count, zeros(), [=](int64_t i, Vec value) HWY_ATTR {
      store(value + (started ? load(out + i) : splat(shared)), out + i);
    });
    started = true;
  }
  if (!started) each_vector(count, [=](int64_t i) HWY_ATTR { store(splat(shared), out + i); });
}

HWY_INLINE void pull_back_block(const TableBatch& batch, const TableSpaces& spaces, int64_t begin,
                                const double* weights, double* registers, const PivotPosteriors& posteriors) {
  const int64_t count = std::min(batch.block, batch.items - begin);
  const int64_t stride = round_up(count, kMaxLanes);
  const BlockSlots slots(batch.firsts, begin / batch.block, count);
  const double* scales = weights + batch.states * stride;
  if (!batch.is_last) {
    each_vector(count, [=, seeds = spaces.messages.adjoint + batch.first_message + begin](int64_t i)
                           HWY_ATTR { store(load(scales + i) * load(seeds + i), registers + batch.block + i); });
    scales = registers + batch.block;
  }
  for (int64_t state = 0; state < batch.states; ++state, weights += stride) {
    for (int64_t input = 0; input < std::ssize(batch.spaces); ++input) {
      const int32_t space = batch.spaces[input];
      if (spaces[space].adjoint == nullptr) continue;
      slots.add(
          input, spaces[space].adjoint + state * batch.pivot_strides[input], registers,
          [=](int64_t i) HWY_ATTR { return load(weights + i) * load(scales + i); },
          space >= 0 && spaces.read_once[space]);
    }
    for (int64_t i = 0; posteriors.out != nullptr && i < count; ++i) {
      posteriors.out[posteriors.firsts[batch.steps[(begin + i) % batch.steps.size()]] + state] +=
          weights[i] * scales[i];
    }
  }
}

HWY_FLATTEN double sum_batch(const TableBatch& batch, const TableSpaces& spaces, double* messages, double* registers,
                             const PivotPosteriors& posteriors) {
  const int64_t states = batch.states;
  double total = 0;
  for (int64_t begin = 0; begin < batch.items; begin += batch.block) {
    const int64_t count = std::min(batch.block, batch.items - begin);
    const int64_t stride = round_up(count, kMaxLanes);
    const BlockSlots slots(batch.firsts, begin / batch.block, count);
    double* const weights =
        batch.is_last ? registers + 2 * batch.block : spaces.chances + batch.first_chance + begin * (states + 1);
    double* const sums = weights + states * stride;
    double* const peaks = messages + batch.first_message + begin;
    for (int64_t state = 0; state < states; ++state)
      add_inputs(batch, spaces, slots, state, count, registers, weights + state * stride);
    each_vector(count, [=](int64_t i) HWY_ATTR {
      Vec peak = load(weights + i);
      for (int64_t state = 1; state < states; ++state) peak = hn::Max(peak, load(weights + state * stride + i));
      // An impossible item has nothing to be measured from.
      store(hn::IfThenZeroElse(peak == splat(-kInfinity), peak), peaks + i);
      store(zeros(), sums + i);
    });
    for (double* own = weights; own < sums; own += stride) {
      each_vector(count, [=](int64_t i) HWY_ATTR {
        const Vec weight = exp_in_range(load(own + i) - load(peaks + i));
        store(weight, own + i);
        store(weight + load(sums + i), sums + i);
      });
    }
    each_vector(count, [=](int64_t i) HWY_ATTR {
      const Vec sum = load(sums + i);
      store(vector_log(sum) + load(peaks + i), peaks + i);
      store(hn::IfThenZeroElse(sum == zeros(), splat(1) / sum), sums + i);
    });
    if (!batch.is_last) continue;
    total += sum_of(count, [=](int64_t i) HWY_ATTR { return load(peaks + i); });
    pull_back_block(batch, spaces, begin, weights, registers, posteriors);
  }
  return total;
}

HWY_FLATTEN void pull_back_batch(const TableBatch& batch, const TableSpaces& spaces, double* registers,
                                 const PivotPosteriors& posteriors) {
  for (int64_t begin = 0; begin < batch.items && !batch.is_last; begin += batch.block) {
    pull_back_block(batch, spaces, begin, spaces.chances + batch.first_chance + begin * (batch.states + 1), registers,
                    posteriors);
  }
}

}  // namespace
}  // namespace bsm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bsm {

HWY_EXPORT(sum_batch);
HWY_EXPORT(pull_back_batch);

double sum_batch(const TableBatch& batch, const TableSpaces& spaces, double* messages, double* registers,
                 const PivotPosteriors& posteriors) {
  return HWY_DYNAMIC_DISPATCH(sum_batch)(batch, spaces, messages, registers, posteriors);
}

void pull_back_batch(const TableBatch& batch, const TableSpaces& spaces, double* registers,
                     const PivotPosteriors& posteriors) {
  HWY_DYNAMIC_DISPATCH(pull_back_batch)(batch, spaces, registers, posteriors);
}

}  // namespace bsm
#endif
