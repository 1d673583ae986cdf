#include "solver/run/thread_helpers.h"

#include <algorithm>
#include <atomic>
#include <new>
#include <system_error>
#include <thread>
#include <vector>

namespace shardlens {

Helpers ThreadHelpers(int threads, Limits& limits) {
  return Helpers([threads, &limits](const Helpers::Task& task, Budget& budget) {
    std::atomic<int> next_chunk = 0;
    std::atomic<int64_t> ticks = 0;
    const auto work = [&] {
      try {
        Budget meter([&](int64_t /*spent*/) { return limits.CheckClock(); });
        for (int chunk = next_chunk++; chunk < Helpers::kChunks;
             chunk = next_chunk++) {
          task(chunk, meter);
        }
        ticks += meter.spent();
      } catch (const std::bad_alloc&) {
        limits.Stop(StopReason::kOutOfMemory);
      }
    };
    {
      std::vector<std::jthread> others;
      try {
        while (std::ssize(others) + 1 < std::min(threads, Helpers::kChunks)) {
          others.emplace_back(work);
        }
      } catch (const std::system_error&) {
        // The threads that did start take all the chunks.
      }
      work();
    }
    budget.Spend(ticks);
    if (limits.reason()) budget.Stop();
  });
}

}  // namespace shardlens
