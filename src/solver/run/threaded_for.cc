#include "solver/run/threaded_for.h"

#include <algorithm>
#include <atomic>
#include <new>
#include <system_error>
#include <thread>
#include <vector>

namespace shardlens::solver {

ParallelFor ThreadedFor(int threads, Terminator& terminator) {
  return ParallelFor(
      [threads, &terminator](const ParallelFor::Task& task, Budget& budget) {
        std::atomic<int> next_chunk = 0;
        std::atomic<int64_t> ticks = 0;
        const auto work = [&] {
          try {
            Budget meter(
                [&](int64_t /*spent*/) { return terminator.CheckClock(); });
            for (int chunk = next_chunk++; chunk < ParallelFor::kChunks;
                 chunk = next_chunk++) {
              task(chunk, meter);
            }
            ticks += meter.spent();
          } catch (const std::bad_alloc&) {
            terminator.Stop(StopReason::kOutOfMemory);
          }
        };
        {
          std::vector<std::jthread> others;
          try {
            while (std::ssize(others) + 1 <
                   std::min(threads, ParallelFor::kChunks)) {
              others.emplace_back(work);
            }
          } catch (const std::system_error&) {
            // The threads that did start take all the chunks.
          }
          work();
        }
        budget.Spend(ticks);
        if (terminator.reason()) budget.Stop();
      });
}

}  // namespace shardlens::solver
