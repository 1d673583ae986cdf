#include "solver/run/limits.h"

#include <algorithm>

#include "solver/graph/budget.h"

namespace shardlens {

Limits::Limits(const Options& options,
               std::chrono::steady_clock::time_point start)
    : options_(options), start_(start) {
  if (options.work_limit) {
    tick_limit_ = static_cast<int64_t>(
        std::min(*options.work_limit * kTicksPerSecond, 0x1p62));
  }
}

void Limits::Stop(StopReason reason) {
  int running = kRunning;
  reason_.compare_exchange_strong(running, static_cast<int>(reason));
}

double Limits::Seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() -
                                       start_)
      .count();
}

bool Limits::CheckClock() {
  if (options_.stop_token.stop_requested()) Stop(StopReason::kInterrupted);
  if (Seconds() >= options_.time_limit) Stop(StopReason::kTimeLimit);
  return reason_ != kRunning;
}

bool Limits::CheckWork(int64_t ticks) {
  if (tick_limit_ && ticks >= *tick_limit_) Stop(StopReason::kWorkLimit);
  return reason_ != kRunning;
}

double Limits::UsedShare(int64_t ticks) const {
  return tick_limit_
             ? static_cast<double>(ticks) / static_cast<double>(*tick_limit_)
             : Seconds() / options_.time_limit;
}

std::optional<StopReason> Limits::reason() const {
  const int reason = reason_;
  if (reason == kRunning) return std::nullopt;
  return static_cast<StopReason>(reason);
}

}  // namespace shardlens
