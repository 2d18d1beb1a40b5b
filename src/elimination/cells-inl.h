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

// The slots of one block, in order.
class BlockSlots {
 public:
  BlockSlots(const AccessTable& table, int64_t block, int64_t count)
      : table_(table), accesses_(table.of_block(block)), count_(count) {}

  // Whether all lanes name one cell.
  bool is_shared(int64_t slot) const { return accesses_[slot].stride == 0; }
  double first(int64_t slot, const double* cells) const { return cells[accesses_[slot].first]; }

  // The lanes where they are, if they are contiguous; else copied to `spare`.
  HWY_INLINE const double* read(int64_t slot, const double* cells, double* HWY_RESTRICT spare) const {
    const Access access = accesses_[slot];
    if (access.stride == 1) return cells + access.first;
    if (access.stride == 0) {
      each_vector(count_, [=, value = splat(cells[access.first])](int64_t i) HWY_ATTR { store(value, spare + i); });
    } else {
      each_cell(access, cells, [=](double cell, int64_t i) HWY_ATTR { spare[i] = cell; });
    }
    return spare;
  }

  // Adds value(i), a vector of lanes from i on, to the slot's cells; or, to `fresh` cells that nothing else adds to,
  // writes it.
  template <class Value>
  HWY_INLINE void add(int64_t slot, double* cells, double* HWY_RESTRICT spare, Value value, bool fresh = false) const {
    const Access access = accesses_[slot];
    double* const first = cells + access.first;
    if (access.stride == 0) {
      *first = (fresh ? 0 : *first) + sum_of(count_, value);
    } else if (access.stride == 1) {
      fill_with(first, count_, [=](int64_t i) HWY_ATTR { return fresh ? value(i) : load(first + i) + value(i); });
    } else {
      each_vector(count_, [=](int64_t i) HWY_ATTR { store(value(i), spare + i); });
      each_cell(access, cells, [=](double& cell, int64_t i) HWY_ATTR { cell = (fresh ? 0 : cell) + spare[i]; });
    }
  }

 private:
  template <class Cell, class Visit>
  HWY_INLINE void each_cell(Access access, Cell* cells, Visit visit) const {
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
