#include "expr/fused_loop.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "expr/fused_loop.cpp"
#include <hwy/foreach_target.h>

#include "linalg/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bsm::HWY_NAMESPACE {
namespace {

// Cuts a tile into stretches of equal runs of the innermost axis, and calls
// visit(first place in the small array, its step from run to run, first place in the tile, runs, their length).
template <class Visit>
HWY_INLINE void each_stretch(const Repetition& repetition, int64_t start, int64_t count, Visit visit) {
  const Shape& sizes = repetition.sizes;
  const Shape& strides = repetition.strides;
  const int64_t inner = sizes[0];
  for (int64_t done = 0; done < count;) {
    const int64_t along = (start + done) % inner;
    const int64_t run = (start + done) / inner;
    int64_t source = along * strides[0];
    int64_t rest = run;
    for (size_t axis = 1; axis < sizes.size(); rest /= sizes[axis++]) source += rest % sizes[axis] * strides[axis];
    const int64_t length = std::min(inner - along, count - done);
    const int64_t runs = length < inner ? 1 : std::min((count - done) / inner, sizes[1] - run % sizes[1]);
    visit(source, strides[1], done, runs, length);
    done += runs * length;
  }
}

void repeat(const Repetition& repetition, const double* small, int64_t start, int64_t count, double* tile) {
  const bool constant_runs = repetition.strides[0] == 0;
  each_stretch(repetition, start, count,
               [&](int64_t source, int64_t step, int64_t at, int64_t runs, int64_t length) HWY_ATTR {
                 const double* from = small + source;
                 for (double *to = tile + at, *end = to + runs * length; to < end; to += length, from += step) {
                   if (constant_runs) {
                     const Vec value = splat(*from);
                     for (int64_t i = 0; i < length; i += kLanes) store(value, to + i);
                   } else {
                     for (int64_t i = 0; i < length; i += kLanes) store(load(from + i), to + i);
                   }
                 }
               });
}

void add_up(const Repetition& repetition, const double* tile, int64_t start, int64_t count, double* small) {
  const bool summed_runs = repetition.strides[0] == 0;
  each_stretch(repetition, start, count,
               [&](int64_t target, int64_t step, int64_t at, int64_t runs, int64_t length) HWY_ATTR {
                 const double* from = tile + at;
                 double* to = small + target;
                 if (summed_runs) {
                   for (int64_t run = 0; run < runs; ++run, from += length, to += step) {
                     *to += sum_of(length, [&](int64_t i) HWY_ATTR { return load(from + i); });
                   }
                   return;
                 }
                 // Axes alternate between summed and kept, so these runs all land on the same elements.
                 fill_with(to, length, [&](int64_t i) HWY_ATTR {
                   Vec total = zeros();
                   for (int64_t run = 0; run < runs; ++run) total += load(from + run * length + i);
                   return total + load(to + i);
                 });
               });
}

void run_step(const LoopStep& step, int64_t start, int64_t count) {
  const double* first = step.in[0].data + (start & step.in_follows[0]);
  double* out = step.out + (start & step.out_follows);
  const int32_t* indices = step.indices ? step.indices->data() + start : nullptr;
  if (start == 0 && (step.kind == Kind::kReduce || step.kind == Kind::kScatter)) std::fill_n(out, step.out_size, 0.0);
  switch (step.loop != nullptr ? Kind::kMap : step.kind) {
    case Kind::kMap: {
      std::array<Stream, 3> in = step.in;
      for (size_t i = 0; i < in.size(); ++i) in[i].data += start & step.in_follows[i];
      return step.loop(in.data(), count, out);
    }
    case Kind::kBroadcast:
      return repeat(step.repetition, first, start, count, out);
    case Kind::kReduce:
      if (step.out_size > 1) return add_up(step.repetition, first, start, count, out);
      *out += sum_of(count, [&](int64_t i) HWY_ATTR { return load(first + i); });
      return;
    case Kind::kGather:
      if (step.has_holes) {
        for (int64_t i = 0; i < count; ++i) out[i] = indices[i] < 0 ? kNaN : first[indices[i]];
      } else {
        for (int64_t i = 0; i < count; ++i) out[i] = first[indices[i]];
      }
      return;
    default:
      for (int64_t i = 0; i < count; ++i) {
        if (indices[i] >= 0) out[indices[i]] += first[i];
      }
  }
}

HWY_FLATTEN void run_loop(FusedLoop& loop) {
  double* spread = loop.spread.data();
  for (const double* scalar : loop.scalars) store(splat(*scalar), std::exchange(spread, spread + kMaxLanes));
  for (int64_t start = 0; start < loop.size; start += kTileSize) {
    for (const LoopStep& step : loop.steps) run_step(step, start, std::min(kTileSize, loop.size - start));
  }
}

}  // namespace
}  // namespace bsm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace bsm {

HWY_EXPORT(run_loop);

void run_loop(FusedLoop& loop) { HWY_DYNAMIC_DISPATCH(run_loop)(loop); }

Repetition::Repetition(const Shape& small, const Shape& large) {
  const Shape steps = broadcast_strides(small, large);
  for (size_t axis = large.size(); axis-- > 0;) {
    if (large[axis] == 1) continue;
    if (!sizes.empty() && (strides.back() == 0) == (steps[axis] == 0)) {
      sizes.back() *= large[axis];
    } else {
      sizes.push_back(large[axis]);
      strides.push_back(steps[axis]);
    }
  }
  sizes.resize(std::max<size_t>(sizes.size(), 2), 1);
  strides.resize(sizes.size());
}

}  // namespace bsm
#endif
