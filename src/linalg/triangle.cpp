#include "linalg/triangle.h"

#include <algorithm>

#include "linalg/householder.h"

namespace bsm {
namespace {

// A strip of the tile should stay in the first cache. Narrow rows can afford a longer tile.
int64_t tile_rows(int64_t width) { return width < 3 * kMaxLanes ? 256 : 128; }

}  // namespace

Triangle::Triangle(int64_t width, int64_t max_rows)
    : width_(width),
      stride_(padded_stride(width + 1)),
      capacity_(round_up(std::clamp<int64_t>(max_rows, 1, tile_rows(width)), kMaxLanes)),
      factor_(round_up(width + 1, kMaxLanes) * stride_),
      tile_(capacity_ * stride_),
      reflectors_(capacity_ * kMaxLanes),
      leads_(capacity_) {}

double Triangle::doubles_needed(int64_t width) {
  return static_cast<double>(padded_stride(width + 1)) * static_cast<double>(width + kMaxLanes + tile_rows(width));
}

void Triangle::clear() {
  if (!empty_) std::fill_n(factor_.data(), (width_ + 1) * stride_, 0.0);
  empty_ = true;
  pending_ = 0;
}

void Triangle::add(const Panel& panel) {
  int64_t done = 0;
  if (panel.triangular && empty_) {
    done = std::min(panel.rows, panel.width);
    copy_rows(panel, 0, done, width_, row(panel.first_column), stride_);
    empty_ = false;
  }
  while (done < panel.rows) {
    if (pending_ == capacity_) flush();
    const int64_t count = std::min(panel.rows - done, capacity_ - pending_);
    copy_rows(panel, done, count, width_, tile_.data() + pending_ * stride_, stride_);
    for (const int64_t end = done + count; done < end; ++done) {
      leads_[pending_++] = static_cast<int32_t>(panel.first_column + (panel.triangular ? std::min(done, panel.width) : 0));
    }
  }
}

double* Triangle::add_row(int64_t lead) {
  if (pending_ == capacity_) flush();
  leads_[pending_] = static_cast<int32_t>(lead);
  double* fresh = tile_.data() + pending_++ * stride_;
  std::fill_n(fresh, stride_, 0.0);
  return fresh;
}

void Triangle::flush() {
  if (pending_ == 0) return;
  for (int64_t i = pending_ - 1; i > 0; --i) leads_[i - 1] = std::min(leads_[i - 1], leads_[i]);
  std::fill(tile_.data() + pending_ * stride_, tile_.data() + round_up(pending_, kMaxLanes) * stride_, 0.0);
  fold_tile({factor_.data(), tile_.data(), reflectors_.data(), leads_.data(), pending_, width_ + 1, stride_});
  pending_ = 0;
  empty_ = false;
}

}  // namespace bsm
