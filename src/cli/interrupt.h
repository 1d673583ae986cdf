// Turns signals into a stop request.

#ifndef SHARDLENS_CLI_INTERRUPT_H_
#define SHARDLENS_CLI_INTERRUPT_H_

#include <csignal>
#include <stop_token>
#include <thread>
#include <vector>

namespace shardlens::cli {

// Receives signals on a thread of its own, so that what a stop request sets off
// is free of a signal handler's restrictions. The first signal requests a stop.
// Another, a second or more later, kills the process: the way out of a hang.
//
// If the process may have no more threads, the signals simply kill it.
//
// Create it before any other thread. The signals stay blocked afterwards, so a
// late one cannot spoil a finished run's exit status.
class InterruptWatcher {
 public:
  explicit InterruptWatcher(const std::vector<int>& signals);

  std::stop_token token() const { return interrupted_.get_token(); }

 private:
  void Watch(const std::stop_token& closing, int wake_signal);

  sigset_t signals_;
  std::stop_source interrupted_;
  std::jthread thread_;
};

}  // namespace shardlens::cli

#endif  // SHARDLENS_CLI_INTERRUPT_H_
