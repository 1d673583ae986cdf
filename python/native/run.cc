#include "run.h"

#include <chrono>
#include <future>
#include <mutex>
#include <utility>
#include <vector>

#include "interrupt.h"

namespace shardlens::python {

Run::Run(Problem problem, Options options) {
  options.stop_token = stop_source_.get_token();
  options.on_progress = [this](const Progress& progress) {
    const std::lock_guard lock(mutex_);
    progress_.push_back(progress);
  };
  outcome_ = std::async(
      kOwnThread, [problem = std::move(problem), options = std::move(options)] {
        return Solve(problem, options);
      });
}

Run::~Run() {
  Stop();
  outcome_.wait();
}

bool Run::Done() const {
  return outcome_.wait_for(std::chrono::seconds(0)) !=
         std::future_status::timeout;
}

std::vector<Progress> Run::TakeProgress() {
  const std::lock_guard lock(mutex_);
  return std::exchange(progress_, {});
}

}  // namespace shardlens::python
