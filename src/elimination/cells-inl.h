// Moves a block's lanes between an array of cells and a contiguous register.
#if defined(BSM_ELIMINATION_CELLS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef BSM_ELIMINATION_CELLS_INL_H
#undef BSM_ELIMINATION_CELLS_INL_H
#else
#define BSM_ELIMINATION_CELLS_INL_H
#endif

#include "elimination/batches.h"
#include "linalg/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace bsm::HWY_NAMESPACE {

// The slots of one block, in order. Cells are padded by two vectors.
class BlockSlots {
 public:
  BlockSlots(const AccessTable& table, int64_t block, int64_t count) : table_(table), accesses_(table.of_block(block)), count_(count) {}

  HWY_INLINE void copy(int64_t slot, const double* cells, double* HWY_RESTRICT to) const {
    const Access access = accesses_[slot];
    const int64_t count = count_;
    const int64_t stride = access.stride;
    if (access.stride == Access::kListed) {
      const int32_t* list = table_.list(access);
#pragma GCC unroll 4
      for (int64_t i = 0; i < count; ++i) to[i] = cells[list[i]];
      return;
    }
    const double* from = cells + access.first;
    if (stride == 1) {
      for (int64_t i = 0; i < count; i += kLanes) store(load(from + i), to + i);
    } else if (stride == 0) {
      for (int64_t i = 0; i < count; i += kLanes) store(splat(*from), to + i);
#if HWY_TARGET != HWY_SCALAR
    } else if (stride == 2) {
      for (int64_t i = 0; i < count; i += kLanes) store(hn::ConcatEven(Tag(), load(from + 2 * i + kLanes), load(from + 2 * i)), to + i);
#endif
    } else {
#pragma GCC unroll 4
      for (int64_t i = 0; i < count; ++i) to[i] = from[i * stride];
    }
  }

  // The lanes where they are, if they are contiguous; else copied to `spare`.
  HWY_INLINE const double* read(int64_t slot, const double* cells, double* spare) const {
    if (accesses_[slot].stride == 1) return cells + accesses_[slot].first;
    copy(slot, cells, spare);
    return spare;
  }

  HWY_INLINE void write(int64_t slot, const double* from, double* cells) const {
    const Access access = accesses_[slot];
    if (access.stride == 1) return fill_with(cells + access.first, count_, [&](int64_t i) HWY_ATTR { return load(from + i); });
    each_cell(access, cells, [&](double& cell, int64_t i) HWY_ATTR { cell = from[i]; });
  }

  HWY_INLINE void add(int64_t slot, const double* from, double* cells) const {
    const Access access = accesses_[slot];
    if (access.stride == 0) {
      cells[access.first] += sum_of(count_, [&](int64_t i) HWY_ATTR { return load(from + i); });
    } else if (access.stride == 1) {
      add_multiple(1, from, count_, cells + access.first);
    } else {
      each_cell(access, cells, [&](double& cell, int64_t i) HWY_ATTR { cell += from[i]; });
    }
  }

 private:
  template <class Visit>
  HWY_INLINE void each_cell(Access access, double* cells, Visit visit) const {
    const int64_t count = count_;
    if (access.stride == Access::kListed) {
      const int32_t* list = table_.list(access);
#pragma GCC unroll 4
      for (int64_t i = 0; i < count; ++i) visit(cells[list[i]], i);
    } else {
#pragma GCC unroll 4
      for (int64_t i = 0; i < count; ++i) visit(cells[access.first + i * access.stride], i);
    }
  }

  const AccessTable& table_;
  const Access* accesses_;
  int64_t count_;
};

}  // namespace bsm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
