// Steps of one level and one shape form a batch, and run side by side in the lanes of a vector.
// All numbers live in one array of cells; a step reads some cells and owns others.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <vector>

#include "support/lists.h"
#include "support/numbers.h"

namespace bsm {

// The cells that one slot names in each lane of a block: first + lane * stride, or a list.
struct Access {
  static constexpr int32_t kListed = INT32_MIN;
  int32_t first;  // for a list, where it starts
  int32_t stride;
};

class AccessTable {
 public:
  AccessTable() = default;
  // cells_of(lane, out) appends the lane's cell for each slot. It is called for each lane in turn.
  AccessTable(int64_t lanes, int64_t block, const std::function<void(int64_t, Indices&)>& cells_of);

  int64_t slots() const { return slots_; }
  const Access* of_block(int64_t block) const { return accesses_.data() + block * slots_; }
  // Whether the slot lists the same cells in the first block of both tables.
  bool lists_the_same(const AccessTable& other, int64_t slot, int64_t lanes) const;
  const int32_t* list(Access access) const { return lists_.data() + access.first; }

 private:
  int64_t slots_ = 0;
  std::vector<Access> accesses_;
  Indices lists_;
};

class Batches {
 public:
  // The number of this shape, and whether it is new.
  std::pair<int32_t, bool> shape_number(const Indices& shape);
  // Returns the step's number.
  int32_t add_step(int32_t level, int32_t shape);

  struct Batch {
    int32_t shape;
    std::span<const int32_t> steps;  // by lane
  };
  // After the last step: the batches, by level.
  std::vector<Batch> finish();

 private:
  std::map<Indices, int32_t> shapes_;
  std::map<std::pair<int32_t, int32_t>, int32_t> batches_;
  Indices batch_of_;
  Lists members_;
};

// Hands out ranges of cells, in whole vectors.
class CellAllocator {
 public:
  explicit CellAllocator(int64_t used) : end_(round_up(used, kMaxLanes)) {}

  int64_t take(int64_t count);
  // A range that is in use from time `now`, which never goes back, to time `until`.
  int64_t borrow(int64_t count, int64_t now, int64_t until);
  int64_t end() const { return end_; }

 private:
  int64_t end_;
  std::multimap<int64_t, std::pair<int64_t, int64_t>> lent_;  // by the time of return: size and first cell
  std::multimap<int64_t, int64_t> free_;                      // by size
};

// The most lanes of a block: enough to hide the cost of reading a batch's program, few enough for the first cache.
int64_t block_lanes(int64_t registers);

}  // namespace bsm
