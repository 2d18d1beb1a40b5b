// Many short lists of indices in one block of memory.
#pragma once

#include <cstdint>
#include <numeric>
#include <span>

#include "support/limits.h"
#include "support/shape.h"

namespace bsm {

class Lists {
 public:
  // List k holds the positions at which `keys` has the value k. Negative keys are left out.
  static Lists positions_by_key(std::span<const int32_t> keys, int64_t key_count) {
    Lists lists;
    lists.starts_.assign(key_count + 2, 0);
    for (const int32_t key : keys) {
      if (key >= 0) ++lists.starts_[key + 2];
    }
    std::partial_sum(lists.starts_.begin(), lists.starts_.end(), lists.starts_.begin());
    lists.items_.resize(lists.starts_.back());
    for (int32_t at = 0; at < std::ssize(keys); ++at) {
      if (keys[at] >= 0) lists.items_[lists.starts_[keys[at] + 1]++] = at;
    }
    lists.starts_.pop_back();
    return lists;
  }

  int32_t size() const { return static_cast<int32_t>(starts_.size()) - 1; }
  // The span lasts until the next push.
  std::span<const int32_t> operator[](int64_t list) const {
    return {items_.data() + starts_[list], items_.data() + starts_[list + 1]};
  }
  int32_t start(int64_t list) const { return starts_[list]; }
  const Indices& items() const { return items_; }

  void push(int32_t item) { items_.push_back(item); }
  // Ends the list that was being pushed to, and returns its number.
  int32_t close() {
    starts_.push_back(checked_count(static_cast<double>(items_.size()), "a list of indices"));
    return size() - 1;
  }
  int32_t add(std::span<const int32_t> list) {
    items_.insert(items_.end(), list.begin(), list.end());
    return close();
  }

 private:
  Indices starts_{0};
  Indices items_;
};

}  // namespace bsm
