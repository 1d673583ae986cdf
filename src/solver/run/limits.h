// Decides when a run must stop, and remembers why.

#ifndef SHARDLENS_SOLVER_RUN_LIMITS_H_
#define SHARDLENS_SOLVER_RUN_LIMITS_H_

#include <atomic>
#include <chrono>
#include <cstdint>
#include <optional>

#include "shardlens/solve.h"

namespace shardlens {

// Safe to share between threads.
class Limits {
 public:
  Limits(const Options& options, std::chrono::steady_clock::time_point start);

  // The first reason given stands.
  void Stop(StopReason reason);
  // Looks at the clock and the stop token, and returns whether to stop.
  bool CheckClock();
  // The same for the work limit, given all the ticks of the run.
  bool CheckWork(int64_t ticks);
  // How much of the time or the work has been used, from 0 to 1. Under a work
  // limit the clock has no say.
  double UsedShare(int64_t ticks) const;

  std::optional<StopReason> reason() const;
  std::optional<int64_t> tick_limit() const { return tick_limit_; }

 private:
  static constexpr int kRunning = -1;

  double Seconds() const;

  const Options& options_;
  std::chrono::steady_clock::time_point start_;
  std::optional<int64_t> tick_limit_;
  std::atomic<int> reason_ = kRunning;
};

}  // namespace shardlens

#endif  // SHARDLENS_SOLVER_RUN_LIMITS_H_
