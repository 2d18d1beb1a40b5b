#include "elimination/batches.h"

#include <algorithm>

namespace bsm {

AccessTable::AccessTable(int64_t lanes, int64_t block, const std::function<void(int64_t, Indices&)>& cells_of) {
  Indices cells;
  for (int64_t begin = 0; begin < lanes; begin += block) {
    const int64_t count = std::min(block, lanes - begin);
    cells.clear();
    for (int64_t lane = 0; lane < count; ++lane) cells_of(begin + lane, cells);
    slots_ = std::ssize(cells) / count;
    for (int64_t slot = 0; slot < slots_; ++slot) {
      const auto cell = [&](int64_t lane) { return cells[lane * slots_ + slot]; };
      const int32_t stride = count > 1 ? cell(1) - cell(0) : 0;
      int64_t even = 1;
      while (even < count && cell(even) - cell(even - 1) == stride) ++even;
      if (even == count) {
        accesses_.push_back({cell(0), stride});
        continue;
      }
      accesses_.push_back({checked_count(static_cast<double>(lists_.size()), "a plan"), Access::kListed});
      for (int64_t lane = 0; lane < count; ++lane) lists_.push_back(cell(lane));
    }
  }
}

bool AccessTable::lists_the_same(const AccessTable& other, int64_t slot, int64_t lanes) const {
  const Access ours = accesses_[slot];
  const Access theirs = other.accesses_[slot];
  return ours.stride == Access::kListed && theirs.stride == Access::kListed &&
         std::equal(list(ours), list(ours) + lanes, other.list(theirs));
}

std::pair<int32_t, bool> Batches::shape_number(const Indices& shape) {
  const auto [entry, fresh] = shapes_.try_emplace(shape, static_cast<int32_t>(shapes_.size()));
  return {entry->second, fresh};
}

int32_t Batches::add_step(int32_t level, int32_t shape) {
  batch_of_.push_back(batches_.try_emplace({level, shape}, static_cast<int32_t>(batches_.size())).first->second);
  return static_cast<int32_t>(batch_of_.size()) - 1;
}

std::vector<Batches::Batch> Batches::finish() {
  members_ = Lists::positions_by_key(batch_of_, std::ssize(batches_));
  std::vector<Batch> batches;
  for (const auto& [key, number] : batches_) batches.push_back({key.second, members_[number]});
  return batches;
}

int64_t CellAllocator::take(int64_t count) {
  return std::exchange(end_, checked_count(static_cast<double>(end_ + round_up(count, kMaxLanes)), "the plan"));
}

int64_t CellAllocator::borrow(int64_t count, int64_t now, int64_t until) {
  if (count == 0) return 0;
  for (; !lent_.empty() && lent_.begin()->first < now; lent_.erase(lent_.begin())) free_.insert(lent_.begin()->second);
  const auto fit = free_.lower_bound(count);
  const bool reused = fit != free_.end() && fit->first <= 2 * count;
  const std::pair<int64_t, int64_t> range = reused ? std::pair<int64_t, int64_t>(*fit) : std::pair(count, take(count));
  if (reused) free_.erase(fit);
  lent_.emplace(until, range);
  return range.second;
}

int64_t block_lanes(int64_t registers) {
  constexpr int64_t kCacheDoubles = 4096;
  constexpr int64_t kMostLanes = 256;
  return std::clamp(kCacheDoubles / std::max<int64_t>(registers, 1) / kMaxLanes * kMaxLanes, kMaxLanes, kMostLanes);
}

}  // namespace bsm
