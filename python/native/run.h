// A solve on a thread of its own, which Python polls. The solver's threads thus
// never touch the interpreter: signals and callbacks stay on the caller's.

#ifndef SHARDLENS_PYTHON_NATIVE_RUN_H_
#define SHARDLENS_PYTHON_NATIVE_RUN_H_

#include <future>
#include <mutex>
#include <stop_token>
#include <vector>

#include "absl/status/statusor.h"
#include "shardlens/problem.h"
#include "shardlens/solve.h"

namespace shardlens::python {

class Run {
 public:
  // Starts at once. Replaces the options' callback and stop token.
  Run(Problem problem, Options options);
  // Stops the search, and waits for it.
  ~Run();

  void Stop() { stop_source_.request_stop(); }
  // Also true if there was no thread to be had: `Outcome` then does the search.
  bool Done() const;
  // The improvements since the last call.
  std::vector<Progress> TakeProgress();
  // Waits for the search to end.
  const absl::StatusOr<Result>& Outcome() const { return outcome_.get(); }

 private:
  std::stop_source stop_source_;
  std::mutex mutex_;
  std::vector<Progress> progress_;  // Guarded by `mutex_`.
  std::shared_future<absl::StatusOr<Result>> outcome_;
};

}  // namespace shardlens::python

#endif  // SHARDLENS_PYTHON_NATIVE_RUN_H_
