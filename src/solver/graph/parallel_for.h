// A parallel loop: lets a loop over nodes use several threads, without starting
// any itself.

#ifndef SHARDLENS_SOLVER_GRAPH_PARALLEL_FOR_H_
#define SHARDLENS_SOLVER_GRAPH_PARALLEL_FOR_H_

#include <functional>
#include <utility>

#include "solver/graph/budget.h"

namespace shardlens::solver {

class ParallelFor {
 public:
  // Fixed, so that no result depends on the number of threads.
  static constexpr int kChunks = 32;

  using Task = std::function<void(int chunk, Budget& meter)>;
  // Runs the task once for each chunk, and charges the ticks to the budget. If
  // a chunk is cut short, the budget must end up stopped.
  using Runner = std::function<void(const Task& task, Budget& budget)>;

  // The calling thread alone.
  ParallelFor() = default;
  explicit ParallelFor(Runner runner) : runner_(std::move(runner)) {}

  // Calls `body(chunk, item, meter)` for the items 0..count-1, or for fewer if
  // the budget stops. One chunk's items are consecutive, and run in order.
  template <typename Body>
  void ForEach(int count, Budget& budget, Body body) const {
    const auto task = [&](int chunk, Budget& meter) {
      const auto end = static_cast<int>(int64_t{count} * (chunk + 1) / kChunks);
      auto item = static_cast<int>(int64_t{count} * chunk / kChunks);
      for (; item < end && !meter.stopped(); ++item) body(chunk, item, meter);
    };
    if (runner_ && count >= kFewestItemsToShare) return runner_(task, budget);
    for (int chunk = 0; chunk < kChunks; ++chunk) task(chunk, budget);
  }

 private:
  static constexpr int kFewestItemsToShare = 100;

  Runner runner_;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_GRAPH_PARALLEL_FOR_H_
