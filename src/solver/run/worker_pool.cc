#include "solver/run/worker_pool.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <latch>
#include <memory>
#include <mutex>
#include <new>
#include <numeric>
#include <queue>
#include <system_error>
#include <thread>
#include <tuple>
#include <utility>
#include <vector>

namespace shardlens::solver {
namespace {

// Long enough that waiting for the slowest worker costs little.
constexpr int64_t kBarrierInterval = 20 * kTicksPerMillisecond;
constexpr int64_t kShortestTurn = kTicksPerMillisecond;
// For branching, over all parts.
constexpr int64_t kTreeBytes = int64_t{128} << 20;
// Only a part's owner proves it, so others help when their own need them less.
constexpr double kOwnersHeadStart = 1e5;
constexpr double kOwnersWeight = 8;

class WorkerPool {
 public:
  WorkerPool(const PoolOptions& options, Incumbent& incumbent,
             Terminator& terminator)
      : options_(options),
        incumbent_(incumbent),
        records_(incumbent.parts()),
        terminator_(terminator),
        ticks_(options.threads),
        unposted_(options.threads) {
    if (const std::optional<int64_t> limit = terminator.tick_limit()) {
      interval_ = std::clamp<int64_t>(
          (*limit - options.ticks_before) / options.threads / 16, 1,
          kBarrierInterval);
    }
  }

  int64_t Run() {
    PostAll();
    if (ended_) return 0;
    {
      std::vector<std::jthread> threads;
      threads.reserve(options_.threads);
      for (int worker = 1; worker < options_.threads; ++worker) {
        try {
          threads.emplace_back([this, worker] {
            started_.wait();
            Work(worker);
          });
        } catch (const std::exception&) {
          break;  // The parts are shared out among those that did start.
        }
      }
      threads_ = 1 + static_cast<int>(threads.size());
      started_.count_down();
      Work(0);
    }
    PostAll();
    return Ticks() - options_.ticks_before;
  }

 private:
  bool replays() const { return interval_ > 0; }

  int64_t Ticks() const {
    return std::accumulate(ticks_.begin(), ticks_.end(), options_.ticks_before);
  }

  void PostAll() {
    for (auto& findings : unposted_) {
      for (auto& [part, found] : findings)
        incumbent_.Post(part, std::move(found));
      findings.clear();
    }
    incumbent_.Publish();
    if (terminator_.stopped() || records_.finished() ||
        (options_.may_lift_bans && !records_.cost() &&
         terminator_.ShouldLiftBans(Ticks()))) {
      ended_ = true;
    }
  }

  void Post(int worker, PartId part, Findings findings, const Budget& budget) {
    const std::scoped_lock lock(mutex_);
    unposted_[worker].emplace_back(part, std::move(findings));
    if (replays()) return;
    ticks_[worker] = budget.spent();
    PostAll();
  }

  void WaitAtBarrier(int worker, int64_t ticks) {
    std::unique_lock lock(mutex_);
    ticks_[worker] = ticks;
    if (++waiting_ < threads_) {
      // A worker leaves only when the search is over, so none waits for it.
      const int64_t passed = barriers_passed_;
      released_.wait(lock,
                     [&] { return barriers_passed_ != passed || ended_; });
      return;
    }
    waiting_ = 0;
    PostAll();
    if (terminator_.CheckWork(Ticks())) ended_ = true;
    ++barriers_passed_;
    released_.notify_all();
  }

  void Leave() {
    const std::scoped_lock lock(mutex_);
    ended_ = true;
    released_.notify_all();
  }

  void Work(int worker) {
    int64_t next_barrier = interval_;
    Budget budget([&](int64_t ticks) {
      for (; replays() && ticks >= next_barrier && !ended_;
           next_barrier += interval_) {
        WaitAtBarrier(worker, ticks);
      }
      return ended_ || terminator_.CheckClock();
    });
    try {
      Search(worker, budget);
      // It has closed every part, but the others learn that only at a barrier.
      while (replays() && !budget.stopped() && !ended_)
        WaitAtBarrier(worker, budget.spent());
    } catch (const std::bad_alloc&) {
      terminator_.Stop(StopReason::kOutOfMemory);
    }
    Leave();
    const std::scoped_lock lock(mutex_);
    ticks_[worker] = budget.spent();
  }

  // Null if the part is closed.
  PartPlanPtr PlanIfOpen(PartId part) {
    const std::scoped_lock lock(mutex_);
    return records_.IsClosed(part) ? nullptr : records_.plan(part);
  }

  bool Owns(int worker, PartId part) const { return part % threads_ == worker; }

  Assignment Assign(int worker, PartId part) const {
    return {.proves = Owns(worker, part),
            .tree_bytes = kTreeBytes * records_.graph(part).total_labels() /
                          records_.total_labels(),
            .hint = records_.hint(part)};
  }

  // Searches the part for a moment, so that a tiny one is closed, and its
  // memory freed, in one turn. Returns whether it is still open.
  bool TakeTurn(int worker, PartId part, std::unique_ptr<PartSearch>& search,
                base::Random& random, Budget& budget) {
    const int64_t end = budget.spent() + kShortestTurn;
    do {
      const PartPlanPtr plan = PlanIfOpen(part);
      if (!plan) return false;
      if (!search) {
        search = std::make_unique<PartSearch>(
            records_.graph(part), Assign(worker, part), options_.techniques,
            random, budget);
      }
      Findings findings = search->Step(plan);
      const bool closed = findings.closed;
      Post(worker, part, std::move(findings), budget);
      if (closed) return false;
    } while (budget.spent() < end && !budget.stopped());
    return true;
  }

  // Gives each open part work in proportion to its labels; far more if the
  // worker owns it. Small parts go first: there is no plan until each has one.
  void Search(int worker, Budget& budget) {
    base::Random random(base::Random(options_.seed).Next() + worker);
    std::vector<std::unique_ptr<PartSearch>> searches(records_.part_count());
    // The ticks per label that a part has had, weighted.
    using Turn = std::pair<double, PartId>;
    std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
    for (PartId part{0}; part < records_.part_count(); ++part) {
      turns.emplace((Owns(worker, part) ? 0 : kOwnersHeadStart) -
                        1.0 / records_.graph(part).total_labels(),
                    part);
    }
    while (!turns.empty() && !budget.stopped()) {
      const auto [used, part] = turns.top();
      turns.pop();
      const int64_t start = budget.spent();
      if (!TakeTurn(worker, part, searches[part], random, budget)) {
        searches[part].reset();
        continue;
      }
      const double per_label = static_cast<double>(budget.spent() - start) /
                               records_.graph(part).total_labels();
      turns.emplace(used + per_label * (Owns(worker, part) ? 1 : kOwnersWeight),
                    part);
    }
  }

  const PoolOptions& options_;
  Incumbent& incumbent_;
  const PartRecords& records_;
  Terminator& terminator_;
  // Ticks between barriers; 0 if there are none.
  int64_t interval_ = 0;
  // How many workers there are, once `started_` opens.
  int threads_ = 1;
  std::latch started_{1};
  std::atomic<bool> ended_ = false;

  // Guards the incumbent and all below.
  std::mutex mutex_;
  std::condition_variable released_;
  std::vector<int64_t> ticks_;
  std::vector<std::vector<std::pair<PartId, Findings>>> unposted_;
  int waiting_ = 0;
  int64_t barriers_passed_ = 0;
};

}  // namespace

int64_t RunWorkers(const PoolOptions& options, Incumbent& incumbent,
                   Terminator& terminator) {
  return WorkerPool(options, incumbent, terminator).Run();
}

}  // namespace shardlens::solver
