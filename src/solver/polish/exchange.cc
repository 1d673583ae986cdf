#include "solver/polish/exchange.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

namespace shardlens::solver {
namespace {

// A step of the knapsack scans its dimensions. If more points are tight, an
// exchange watches the tightest, or else a window of a count between the next
// two: the more dimensions, the rarer a step at which all of them fit.
constexpr size_t kMaxWatched = 128;
constexpr double kLeastWatchedInWindow = 4;
constexpr double kMostWatchedInWindow = 64;
constexpr double kChanceOfWindow = 0.75;

// How many trades a knapsack gets: few to be quick, or many to be thorough.
constexpr double kFewestItems = 100;
constexpr double kMostItems = 1000;
// A point without a price is worth this share of the mean.
constexpr double kUnpricedWorth = 0.05;

// How many trades outlive an exchange.
constexpr size_t kTradesKept = 1500;
constexpr int kKnapsackSteps = 300;
// Each failed attempt has found one more time point to watch.
constexpr int kMaxAttempts = 4;
// Repairs get dearer step by step, so that cheap ones have time to turn up.
constexpr double kRepairRateGrowth = 1.5;
constexpr double kMostRepairCost = 1e24;

// A rank's noise is drawn between these, so that some exchanges take the best
// trades only and others a wide mix.
constexpr double kLeastRankNoise = 0.01;
constexpr double kMostRankNoise = 1;
// A repair may need memory that has no price yet, so this share goes unranked.
constexpr double kUnrankedInRepair = 0.2;
// Moving more than twice the spare memory is worth no more; and a trade that
// moves next to nothing must not rank first through a tiny divisor.
constexpr double kMostUsefulMove = 2;
constexpr double kLeastCountedMove = 1e-3;
// Ranks are scaled by this plus up to 1, which lets any trade pass its betters.
constexpr double kLeastRankFactor = 0.2;

// Where a window should lie: at the worst overflow, or else at some trade.
int TimeOfInterest(Workspace& workspace) {
  if (workspace.state.score().overflow == 0 && !workspace.trades.empty()) {
    for (const Change& change : workspace.random.Pick(workspace.trades)) {
      const std::span<const Segment> segments =
          workspace.graph.segments(change.node);
      if (!segments.empty()) return segments[0].begin;
    }
  }
  return workspace.state.timeline().WorstTime();
}

void DropOutdatedTrades(Workspace& workspace) {
  std::vector<Trade>& trades = workspace.trades;
  for (Trade& trade : trades) {
    std::erase_if(trade, [&](Change change) {
      return workspace.state.label(change.node) == change.label;
    });
  }
  std::erase_if(trades, [](const Trade& trade) { return trade.empty(); });
  std::ranges::sort(trades);
  trades.erase(std::unique(trades.begin(), trades.end()), trades.end());
  workspace.budget.Spend(500 * std::ssize(trades));
}

}  // namespace

void Exchange::Watch(int time) {
  const auto at = std::ranges::lower_bound(watched_, time);
  if (at == watched_.end() || *at != time) watched_.insert(at, time);
}

void Exchange::WatchTightTimes(Workspace& workspace) {
  const Timeline& timeline = workspace.state.timeline();
  Watch(timeline.WorstTime());
  std::vector<int> tight;
  auto next_watched = watched_.begin();
  for (int time = 0; time < workspace.graph.time_count(); ++time) {
    const bool watched =
        next_watched != watched_.end() && *next_watched == time;
    if (watched) ++next_watched;
    if (watched || workspace.prices.prices()[time] > 0) tight.push_back(time);
  }
  workspace.budget.Spend(2 * int64_t{workspace.graph.time_count()});
  window_begin_ = 0;
  window_end_ = workspace.graph.time_count();

  if (tight.size() <= kMaxWatched) {
    watched_ = std::move(tight);
  } else if (workspace.random.Chance(kChanceOfWindow)) {
    const auto count = static_cast<ptrdiff_t>(workspace.random.LogUniform(
        kLeastWatchedInWindow, kMostWatchedInWindow));
    const ptrdiff_t middle =
        std::ranges::lower_bound(tight, TimeOfInterest(workspace)) -
        tight.begin();
    const ptrdiff_t first =
        std::clamp<ptrdiff_t>(middle - count / 2, 0, std::ssize(tight) - count);
    watched_.assign(tight.begin() + first, tight.begin() + first + count);
    if (first > 0) window_begin_ = tight[first - 1] + 1;
    if (first + count < std::ssize(tight)) window_end_ = tight[first + count];
  } else {
    std::vector<std::pair<Wide, int>> by_slack;
    by_slack.reserve(tight.size());
    for (const int time : tight)
      by_slack.emplace_back(-timeline.Excess(time), time);
    std::ranges::nth_element(by_slack, by_slack.begin() + kMaxWatched);
    watched_.clear();
    for (size_t i = 0; i < kMaxWatched; ++i) Watch(by_slack[i].second);
    workspace.budget.Spend(50 * std::ssize(tight));
  }
}

bool Exchange::IsInWindow(const Graph& graph, const Trade& trade) const {
  return std::ranges::all_of(trade, [&](const Change& change) {
    const std::span<const Segment> segments = graph.segments(change.node);
    return segments.empty() || (segments.front().begin >= window_begin_ &&
                                segments.back().end <= window_end_);
  });
}

// Ranks the trades, with noise, by what they lose at the memory prices for the
// amount of memory that they move. Moving far more than is spare adds nothing.
void Exchange::SelectTrades(Workspace& workspace) {
  DropOutdatedTrades(workspace);
  State& state = workspace.state;
  base::Random& random = workspace.random;
  double spare = 0;
  for (const int time : watched_) {
    spare += workspace.prices.prices()[time] *
             std::abs(ToDouble(state.timeline().Excess(time)));
  }
  const double noise = random.LogUniform(kLeastRankNoise, kMostRankNoise);

  const double unranked =
      state.timeline().overflow() > 0 ? kUnrankedInRepair : 0;
  std::vector<std::tuple<double, size_t, double>> ranked;
  for (const Trade& trade : workspace.trades) {
    const double cost = ToDouble(state.CostChange(trade));
    const double charge = workspace.Charge(trade);
    const double moved = std::min(std::abs(charge), kMostUsefulMove * spare) +
                         kLeastCountedMove * spare + 1;
    const double rank = ((cost + charge) / moved + noise) *
                        (kLeastRankFactor + random.Uniform());
    ranked.emplace_back(random.Chance(unranked) ? 0 : rank, ranked.size(),
                        cost);
  }
  std::ranges::sort(ranked);
  const auto outside = std::stable_partition(
      ranked.begin(), ranked.end(), [&](const auto& entry) {
        return IsInWindow(workspace.graph,
                          workspace.trades[std::get<1>(entry)]);
      });
  const size_t inside = outside - ranked.begin();
  ranked.resize(std::min(ranked.size(), kTradesKept));

  const auto items =
      static_cast<size_t>(random.LogUniform(kFewestItems, kMostItems));
  std::vector<Trade> kept;
  knapsack_.costs.clear();
  for (const auto& [rank, i, cost] : ranked) {
    kept.push_back(std::move(workspace.trades[i]));
    if (kept.size() <= std::min(items, inside)) knapsack_.costs.push_back(cost);
  }
  workspace.trades = std::move(kept);
}

void Exchange::AddUsages(Workspace& workspace) {
  const size_t count = knapsack_.costs.size();
  const size_t dimensions = watched_.size();
  std::vector<int> rank(workspace.graph.time_count() + 1);
  for (const int time : watched_) rank[time + 1] = 1;
  std::partial_sum(rank.begin(), rank.end(), rank.begin());
  knapsack_.usages.resize(dimensions);
  for (std::vector<float>& usages : knapsack_.usages) usages.resize(count);

  std::vector<double> jumps;
  double all_costs = 1;
  double all_usages = 1;
  for (size_t i = 0; i < count; ++i) {
    jumps.assign(dimensions + 1, 0);
    workspace.ForEachUsageChange(workspace.trades[i],
                                 [&](const Segment& segment, double amount) {
                                   jumps[rank[segment.begin]] += amount;
                                   jumps[rank[segment.end]] -= amount;
                                 });
    double usage = 0;
    for (size_t d = 0; d < dimensions; ++d) {
      knapsack_.usages[d][i] = static_cast<float>(usage += jumps[d]);
      all_usages += std::abs(usage);
    }
    all_costs += std::abs(knapsack_.costs[i]);
  }

  const double total = workspace.prices.total();
  const double least_worth =
      total > 0 ? kUnpricedWorth * total / static_cast<double>(dimensions)
                : all_costs / all_usages;
  knapsack_.room.clear();
  knapsack_.worth.clear();
  for (const int time : watched_) {
    knapsack_.room.push_back(
        -ToDouble(workspace.state.timeline().Excess(time)));
    knapsack_.worth.push_back(workspace.prices.prices()[time] + least_worth);
  }
  workspace.budget.Spend(3 * count * dimensions + rank.size());
}

// Two trades conflict if they share a node or an edge.
void Exchange::AddConflicts(Workspace& workspace) {
  const int count = static_cast<int>(knapsack_.costs.size());
  for (int i = 0; i < count; ++i) {
    for (const Change& change : workspace.trades[i])
      trades_at_[change.node].push_back(i);
  }
  knapsack_.conflicts.resize(count);
  std::vector<int> listed_for(count, -1);
  for (int i = 0; i < count; ++i) {
    knapsack_.conflicts[i].clear();
    listed_for[i] = i;
    int64_t ticks = 0;
    const auto add = [&](NodeId node) {
      for (const int other : trades_at_[node]) {
        if (std::exchange(listed_for[other], i) != i)
          knapsack_.conflicts[i].push_back(other);
      }
      ticks += 6 + std::ssize(trades_at_[node]);
    };
    for (const Change& change : workspace.trades[i]) {
      add(change.node);
      for (const Arc& arc : workspace.graph.arcs(change.node)) add(arc.other);
    }
    workspace.budget.Spend(ticks);
  }
  for (int i = 0; i < count; ++i) {
    for (const Change& change : workspace.trades[i])
      trades_at_[change.node].clear();
  }
}

void Exchange::Run(Workspace& workspace) {
  State& state = workspace.state;
  const Score before = state.score();
  knapsack_.overflow_cost =
      ToDouble(workspace.graph.overflow_cost().value_or(0));
  if (before.overflow > 0) {
    // However small the overflow, ending it is worth an average node's cost.
    const double least = ToDouble(before.cost - workspace.graph.offset()) /
                         workspace.graph.node_count();
    const double overflow = ToDouble(before.overflow);
    knapsack_.overflow_cost = workspace.repair_rate = std::min(
        kMostRepairCost / overflow,
        std::max(least / overflow, workspace.repair_rate * kRepairRateGrowth));
  }
  WatchTightTimes(workspace);
  SelectTrades(workspace);
  if (knapsack_.costs.empty()) return;
  AddConflicts(workspace);
  for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
    AddUsages(workspace);
    const std::vector<int> chosen = SolveKnapsack(
        knapsack_, kKnapsackSteps, workspace.random, workspace.budget);
    if (chosen.empty()) return;
    for (const int i : chosen) state.Swap(workspace.trades[i]);
    Watch(state.timeline().WorstTime());
    if (state.score() < before) return;
    for (const int i : chosen) state.Swap(workspace.trades[i]);
  }
}

}  // namespace shardlens::solver
