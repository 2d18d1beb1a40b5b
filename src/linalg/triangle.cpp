#include "linalg/triangle.h"

#include <algorithm>
#include <numeric>

#include "linalg/householder.h"

namespace bsm {
namespace {

// A strip of the tile should stay in the first cache. Narrow rows can afford a longer tile.
int64_t tile_rows(int64_t width) { return width < 3 * kMaxLanes ? kMostTileRows : kMostTileRows / 2; }

}  // namespace

Triangle::Triangle(int64_t width, int64_t max_rows)
    : width_(width),
      stride_(padded_stride(width + 1)),
      capacity_(round_up(std::clamp<int64_t>(max_rows, 1, tile_rows(width)), kMaxLanes)),
      factor_(round_up(width + 1, kMaxLanes) * stride_),
      tile_(capacity_ * stride_),
      reflectors_(((width < kGroupColumns ? kMaxLanes : kGroupColumns) - 1) * kReflectorStride + capacity_),
      targets_(width % kMaxLanes == 0 ? capacity_ : 0),
      leads_(capacity_) {
  filled_by_caller_.reserve(targets_.size());
}

double Triangle::doubles_needed(int64_t width) {
  return static_cast<double>(padded_stride(width + 1)) * static_cast<double>(width + kMaxLanes + tile_rows(width));
}

void Triangle::clear() {
  if (!empty_) std::fill_n(factor_.data(), (width_ + 1) * stride_, 0.0);
  filled_by_caller_.clear();
  empty_ = true;
  pending_ = 0;
}

void Triangle::add(const Panel& panel) {
  int64_t done = 0;
  if (panel.triangular && empty_) {
    done = std::min(panel.rows, panel.width);
    copy_rows(panel, 0, done, width_, false, row(panel.first_column), stride_);
    empty_ = false;
  }
  while (done < panel.rows) {
    if (pending_ == capacity_) flush();
    const int64_t count = std::min(panel.rows - done, capacity_ - pending_);
    copy_rows(panel, done, count, width_, targets_.size() > 0, tile_.data() + pending_ * stride_, stride_);
    if (targets_.size() > 0) std::copy_n(panel.targets + done, count, targets_.data() + pending_);
    std::fill_n(&leads_[pending_], count, panel.first_column);
    for (int64_t i = 0; panel.triangular && i < count; ++i)
      leads_[pending_ + i] += static_cast<int32_t>(std::min(done + i, panel.width));
    pending_ += count;
    done += count;
  }
}

void Triangle::add_rows(int64_t rows, const double* matrix, Layout layout, const double* targets) {
  const int64_t width = width_;
  const int64_t stride = stride_;
  int64_t done = 0;
  if (layout == Layout::kRowMajor && width > 0) {
    // The last rows serve as the padding of those before them.
    done = std::max<int64_t>(rows - (kMaxLanes + width - 1) / width, 0);
    add({.matrix = matrix, .rows = done, .width = width, .targets = targets});
  }
  const auto [row_step, column_step] =
      layout == Layout::kRowMajor ? std::pair(width, int64_t{1}) : std::pair(int64_t{1}, rows);
  while (done < rows) {
    if (pending_ == capacity_) flush();
    const int64_t count = std::min(rows - done, capacity_ - pending_);
    double* to = tile_.data() + pending_ * stride;
    const auto copy_column = [to, count, stride](const double* from, int64_t step, int64_t column) {
#pragma GCC unroll 4
      for (int64_t i = 0; i < count; ++i) to[i * stride + column] = from[i * step];
    };
    std::fill_n(to, count * stride, 0.0);
    for (int64_t j = 0; j < width; ++j) copy_column(matrix + done * row_step + j * column_step, row_step, j);
    if (targets_.size() > 0) {
      std::copy_n(targets + done, count, targets_.data() + pending_);
    } else {
      copy_column(targets + done, 1, width);
    }
    std::fill_n(&leads_[pending_], count, 0);
    pending_ += count;
    done += count;
  }
}

double* Triangle::add_row(int64_t lead) {
  if (pending_ == capacity_) flush();
  leads_[pending_] = static_cast<int32_t>(lead);
  if (targets_.size() > 0) filled_by_caller_.push_back(static_cast<int32_t>(pending_));
  double* fresh = tile_.data() + pending_++ * stride_;
  std::fill_n(fresh, stride_, 0.0);
  return fresh;
}

void Triangle::flush() {
  if (pending_ == 0) return;
  const auto last_lead = std::make_reverse_iterator(leads_.begin() + pending_);
  if (*last_lead == 0) {
    std::fill_n(leads_.begin(), pending_, 0);
  } else {
    std::partial_sum(last_lead, leads_.rend(), last_lead, std::ranges::min);
  }
  const int64_t padded = round_up(pending_, kMaxLanes);
  std::fill(tile_.data() + pending_ * stride_, tile_.data() + padded * stride_, 0.0);
  const bool apart = targets_.size() > 0;
  if (apart) std::fill(targets_.data() + pending_, targets_.data() + padded, 0.0);
  for (const int32_t row : filled_by_caller_) targets_[row] = tile_[row * stride_ + width_];
  fold_tile({factor_.data(), tile_.data(), apart ? targets_.data() : nullptr, reflectors_.data(), leads_.data(),
             pending_, apart ? width_ : width_ + 1, stride_});
  filled_by_caller_.clear();
  pending_ = 0;
  empty_ = false;
}

}  // namespace bsm
