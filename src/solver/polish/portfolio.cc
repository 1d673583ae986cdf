#include "solver/polish/portfolio.h"

#include <algorithm>

namespace shardlens::solver {
namespace {

// What is left of an activity's record after each of its turns.
constexpr double kMemory = 0.9;
// The share of the best-paying activity is multiplied by 1 plus this.
constexpr double kMostBoost = 3;

}  // namespace

Portfolio::Portfolio(const std::vector<double>& shares) {
  for (const double share : shares) arms_.push_back({.share = share});
}

int Portfolio::Next() const {
  int next = -1;
  for (int i = 0; i < std::ssize(arms_); ++i) {
    if (arms_[i].share > 0 && (next < 0 || arms_[i].used < arms_[next].used)) {
      next = i;
    }
  }
  return next;
}

void Portfolio::SetShare(int activity, double share) {
  // A newcomer starts level with the others, not with a backlog.
  if (const int next = Next(); arms_[activity].share == 0 && next >= 0) {
    arms_[activity].used = arms_[next].used;
  }
  arms_[activity].share = share;
}

void Portfolio::Record(int activity, int64_t ticks, double gain) {
  Arm& arm = arms_[activity];
  arm.recent_gain = kMemory * arm.recent_gain + gain;
  arm.recent_ticks = kMemory * arm.recent_ticks + static_cast<double>(ticks);
  double best_rate = 0;
  for (const Arm& other : arms_) {
    best_rate = std::max(best_rate, other.recent_gain / other.recent_ticks);
  }
  const double rate = arm.recent_gain / arm.recent_ticks;
  const double boost = rate > 0 ? kMostBoost * rate / best_rate : 0;
  arm.used += static_cast<double>(ticks + 1) / (arm.share * (1 + boost));
}

}  // namespace shardlens::solver
