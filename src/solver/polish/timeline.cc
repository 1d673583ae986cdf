#include "solver/polish/timeline.h"

#include <bit>
#include <cassert>

namespace shardlens::solver {

Timeline::Timeline(const std::vector<Wide>& slack)
    : leaves_(static_cast<int>(std::bit_ceil(slack.size() + 2))),
      added_(2 * static_cast<size_t>(leaves_)),
      highest_(added_.size(), -kBanned) {
  // Leaf 0 and one past the last point are sentinels for `Add`.
  for (size_t time = 0; time < slack.size(); ++time) {
    highest_[leaves_ + 1 + time] = -slack[time];
  }
  for (int index = leaves_ - 1; index > 0; --index) Refresh(index);
}

void Timeline::Add(int begin, int end, Wide amount) {
  assert(0 <= begin && begin < end && end < leaves_ - 1);
  int left = leaves_ + begin;
  int right = leaves_ + end + 1;
  while ((left ^ right) != 1) {
    if (left % 2 == 0) {
      added_[left + 1] += amount;
      highest_[left + 1] += amount;
    }
    if (right % 2 == 1) {
      added_[right - 1] += amount;
      highest_[right - 1] += amount;
    }
    Refresh(left /= 2);
    Refresh(right /= 2);
  }
  while (left > 1) Refresh(left /= 2);
}

int Timeline::WorstTime() const {
  int index = 1;
  while (index < leaves_) {
    index *= 2;
    if (highest_[index + 1] > highest_[index]) ++index;
  }
  return index - leaves_ - 1;
}

Wide Timeline::Excess(int begin, int end) const {
  assert(0 <= begin && begin < end && end < leaves_ - 1);
  int left = leaves_ + begin;
  int right = leaves_ + end + 1;
  Wide on_left = -kBanned;
  Wide on_right = -kBanned;
  while ((left ^ right) != 1) {
    if (left % 2 == 0) on_left = std::max(on_left, highest_[left + 1]);
    if (right % 2 == 1) on_right = std::max(on_right, highest_[right - 1]);
    on_left += added_[left /= 2];
    on_right += added_[right /= 2];
  }
  Wide excess = std::max(on_left, on_right);
  while (left > 1) excess += added_[left /= 2];
  return excess;
}

Wide Timeline::Excess(int time) const {
  int index = leaves_ + 1 + time;
  Wide excess = highest_[index];
  while (index > 1) excess += added_[index /= 2];
  return excess;
}

}  // namespace shardlens::solver
