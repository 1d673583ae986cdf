#include "solver/polish/exchange.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

namespace shardlens::solver {
namespace {

constexpr size_t kMaxWatched = 128;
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

void Exchange::WatchTightTimes(const Workspace& workspace) {
  const Timeline& timeline = workspace.state.timeline();
  std::vector<std::pair<Wide, int>> by_slack;
  for (int time = 0; time < workspace.graph.time_count(); ++time) {
    if (workspace.prices.prices()[time] > 0 ||
        std::ranges::binary_search(watched_, time)) {
      by_slack.emplace_back(-timeline.Excess(time), time);
    }
  }
  std::ranges::sort(by_slack);
  by_slack.resize(std::min(by_slack.size(), kMaxWatched));
  watched_.clear();
  for (const auto& [slack, time] : by_slack) Watch(time);
  Watch(timeline.WorstTime());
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
  ranked.resize(std::min(ranked.size(), kTradesKept));

  const auto items = static_cast<size_t>(random.LogUniform(100, 1000));
  std::vector<Trade> kept;
  knapsack_.costs.clear();
  for (const auto& [rank, i, cost] : ranked) {
    kept.push_back(std::move(workspace.trades[i]));
    if (kept.size() <= items) knapsack_.costs.push_back(cost);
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
      total > 0 ? 0.05 * total / static_cast<double>(dimensions)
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
