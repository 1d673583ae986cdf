#include "solver/run/crew.h"

#include <algorithm>
#include <atomic>
#include <condition_variable>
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

namespace shardlens {
namespace {

// Long enough that waiting for the slowest worker costs little.
constexpr int64_t kMeetingInterval = 20 * kTicksPerMillisecond;
constexpr int64_t kShortestTurn = kTicksPerMillisecond;
// For branching, over all parts.
constexpr int64_t kTreeBytes = int64_t{128} << 20;
// Only a part's owner proves it, so others help when their own need them less.
constexpr double kOwnersHeadStart = 1e5;
constexpr double kOwnersWeight = 8;

class Crew {
 public:
  Crew(const CrewOrders& orders, Board& board, Limits& limits)
      : orders_(orders),
        board_(board),
        limits_(limits),
        ticks_(orders.threads),
        unposted_(orders.threads) {
    if (const std::optional<int64_t> limit = limits.tick_limit()) {
      interval_ = std::clamp<int64_t>(
          (*limit - orders.ticks_before) / orders.threads / 16, 1,
          kMeetingInterval);
    }
  }

  int64_t Run() {
    {
      std::vector<std::jthread> threads;
      threads.reserve(orders_.threads);
      for (int worker = 1; worker < orders_.threads; ++worker) {
        try {
          threads.emplace_back([this, worker] { Work(worker); });
        } catch (const std::system_error&) {
          limits_.Stop(StopReason::kOutOfMemory);
          Leave();
        }
      }
      Work(0);
    }
    PostAll();
    return Ticks() - orders_.ticks_before;
  }

 private:
  bool replays() const { return interval_ > 0; }

  int64_t Ticks() const {
    return std::accumulate(ticks_.begin(), ticks_.end(), orders_.ticks_before);
  }

  void PostAll() {
    for (auto& findings : unposted_) {
      for (auto& [part, found] : findings) board_.Post(part, std::move(found));
      findings.clear();
    }
    if (orders_.review(Ticks()) || board_.finished()) ended_ = true;
  }

  void Post(int worker, int part, Findings findings, const Budget& budget) {
    const std::scoped_lock lock(mutex_);
    unposted_[worker].emplace_back(part, std::move(findings));
    if (replays()) return;
    ticks_[worker] = budget.spent();
    PostAll();
  }

  void Meet(int worker, int64_t ticks) {
    std::unique_lock lock(mutex_);
    ticks_[worker] = ticks;
    if (++waiting_ < orders_.threads) {
      // A worker leaves only when the search is over, so none waits for it.
      const int64_t meeting = meetings_;
      met_.wait(lock, [&] { return meetings_ != meeting || ended_; });
      return;
    }
    waiting_ = 0;
    PostAll();
    if (limits_.CheckWork(Ticks())) ended_ = true;
    ++meetings_;
    met_.notify_all();
  }

  void Leave() {
    const std::scoped_lock lock(mutex_);
    ended_ = true;
    met_.notify_all();
  }

  void Work(int worker) {
    int64_t next_meeting = interval_;
    Budget budget([&](int64_t ticks) {
      for (; replays() && ticks >= next_meeting && !ended_;
           next_meeting += interval_) {
        Meet(worker, ticks);
      }
      return ended_ || limits_.CheckClock();
    });
    try {
      Search(worker, budget);
    } catch (const std::bad_alloc&) {
      limits_.Stop(StopReason::kOutOfMemory);
    }
    Leave();
    const std::scoped_lock lock(mutex_);
    ticks_[worker] = budget.spent();
  }

  // Null if the part is closed.
  PartPlanPtr PlanIfOpen(int part) {
    const std::scoped_lock lock(mutex_);
    return board_.IsClosed(part) ? nullptr : board_.plan(part);
  }

  bool Owns(int worker, int part) const {
    return part % orders_.threads == worker;
  }

  Assignment Assign(int worker, int part) const {
    return {.proves = Owns(worker, part),
            .tree_bytes = kTreeBytes * board_.graph(part).total_labels() /
                          board_.total_labels(),
            .hint = board_.hint(part)};
  }

  // Searches the part for a moment, so that a tiny one is closed, and its
  // memory freed, in one turn. Returns whether it is still open.
  bool TakeTurn(int worker, int part, std::unique_ptr<PartSearch>& search,
                base::Random& random, Budget& budget) {
    const int64_t end = budget.spent() + kShortestTurn;
    do {
      const PartPlanPtr plan = PlanIfOpen(part);
      if (!plan) return false;
      if (!search) {
        search = std::make_unique<PartSearch>(
            board_.graph(part), Assign(worker, part), orders_.techniques,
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
    base::Random random(base::Random(orders_.seed).Next() + worker);
    std::vector<std::unique_ptr<PartSearch>> searches(board_.part_count());
    // The ticks per label that a part has had, weighted.
    using Turn = std::pair<double, int>;
    std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
    for (int part = 0; part < board_.part_count(); ++part) {
      turns.emplace((Owns(worker, part) ? 0 : kOwnersHeadStart) -
                        1.0 / board_.graph(part).total_labels(),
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
                               board_.graph(part).total_labels();
      turns.emplace(used + per_label * (Owns(worker, part) ? 1 : kOwnersWeight),
                    part);
    }
    // Every part is closed, but that may have to wait for the next meeting.
    while (!budget.stopped()) budget.Spend(kTicksPerMillisecond);
  }

  const CrewOrders& orders_;
  Board& board_;
  Limits& limits_;
  // Ticks between meetings; 0 if there are none.
  int64_t interval_ = 0;
  std::atomic<bool> ended_ = false;

  // Guards the board and all below.
  std::mutex mutex_;
  std::condition_variable met_;
  std::vector<int64_t> ticks_;
  std::vector<std::vector<std::pair<int, Findings>>> unposted_;
  int waiting_ = 0;
  int64_t meetings_ = 0;
};

}  // namespace

int64_t RunCrew(const CrewOrders& orders, Board& board, Limits& limits) {
  return Crew(orders, board, limits).Run();
}

}  // namespace shardlens
