// Counted work. The search decides by ticks, so that a run can be replayed.
// Only the `Terminator` reads the clock.

#ifndef SHARDLENS_SOLVER_GRAPH_BUDGET_H_
#define SHARDLENS_SOLVER_GRAPH_BUDGET_H_

#include <cstdint>
#include <functional>
#include <utility>

namespace shardlens::solver {

// A tick is about a nanosecond of one core.
inline constexpr int64_t kTicksPerMillisecond = 1'000'000;
inline constexpr int64_t kTicksPerSecond = 1'000'000'000;

// One thread's meter.
class Budget {
 public:
  // Told the ticks spent so far; returns whether to stop.
  using Poll = std::function<bool(int64_t)>;

  // Never stops.
  Budget() = default;
  explicit Budget(Poll poll) : poll_(std::move(poll)) {}

  // Polls now and then. A worker's poll may wait at a barrier for the others,
  // so never spend while holding a lock.
  void Spend(int64_t ticks) {
    spent_ += ticks;
    if (spent_ < next_poll_ || stopped_) return;
    next_poll_ = spent_ + kPollInterval;
    stopped_ = poll_ && poll_(spent_);
  }

  void Stop() { stopped_ = true; }

  int64_t spent() const { return spent_; }
  // Once true, stays true: finish what must be finished, and return.
  bool stopped() const { return stopped_; }

 private:
  static constexpr int64_t kPollInterval = kTicksPerMillisecond / 10;

  Poll poll_;
  int64_t spent_ = 0;
  int64_t next_poll_ = 0;
  bool stopped_ = false;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_GRAPH_BUDGET_H_
