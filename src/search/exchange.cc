#include "search/exchange.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

namespace shardlens {
namespace {

constexpr size_t kMaxWatched = 256;
constexpr int kMaxAttempts = 4;

}  // namespace

Exchange::Exchange(const Workspace& workspace)
    : trades_at_(workspace.graph.node_count()) {}

void Exchange::Watch(int time) {
  const auto at = std::ranges::lower_bound(watched_, time);
  if (at == watched_.end() || *at != time) watched_.insert(at, time);
}

// Drops outdated trades, and moves the most promising to the front: those that
// lose least at the memory prices, for the amount of memory that they move.
size_t Exchange::SelectTrades(Workspace& workspace) {
  State& state = workspace.state;
  std::vector<Trade>& trades = workspace.trades;
  for (Trade& trade : trades) {
    std::erase_if(trade, [&](Change change) {
      return state.label(change.node) == change.label;
    });
  }
  std::erase_if(trades, [](const Trade& trade) { return trade.empty(); });
  std::ranges::sort(trades);
  trades.erase(std::ranges::unique(trades).begin(), trades.end());

  double spare = 0;
  for (const int time : watched_) {
    spare += workspace.prices.prices()[time] *
             std::abs(ToDouble(state.timeline().Excess(time)));
  }
  std::vector<std::tuple<double, double, size_t>> ranked;
  const double spread = workspace.random.LogUniform(0.01, 1);
  const bool repairing = state.timeline().overflow() > 0;
  for (size_t i = 0; i < trades.size(); ++i) {
    const double cost = ToDouble(state.CostChange(trades[i]));
    double charge = 0;
    for (const auto [node, label] : trades[i]) {
      const std::span<const double> charges = workspace.prices.Charges(node);
      charge += charges[label] - charges[state.label(node)];
    }
    const double loss = cost + charge;
    const double rank =
        loss / (std::min(std::abs(charge), 2 * spare) + 1e-3 * spare + 1);
    ranked.emplace_back((rank + spread) * (0.2 + workspace.random.Uniform()),
                        cost, i);
    if (repairing && workspace.random.Chance(0.2))
      std::get<0>(ranked.back()) = 0;
  }
  workspace.budget.Spend(400 * std::ssize(trades));
  std::ranges::sort(ranked);
  ranked.resize(std::min<size_t>(ranked.size(), (size_t)1500));
  std::vector<Trade> kept;
  knapsack_.costs.clear();
  for (const auto& [rank, cost, i] : ranked) {
    kept.push_back(std::move(trades[i]));
    knapsack_.costs.push_back(cost);
  }
  trades = std::move(kept);
  knapsack_.costs.resize(std::min<size_t>(
      trades.size(), (size_t)workspace.random.LogUniform(100, 1000)));
  return knapsack_.costs.size();
}

void Exchange::AddUsages(Workspace& workspace) {
  const Graph& graph = workspace.graph;
  const size_t count = knapsack_.costs.size();
  const size_t dimensions = watched_.size();
  std::vector<int> rank(graph.time_count() + 1);
  for (const int time : watched_) rank[time + 1] = 1;
  std::partial_sum(rank.begin(), rank.end(), rank.begin());
  knapsack_.usages.resize(dimensions);
  for (std::vector<float>& usages : knapsack_.usages) usages.resize(count);
  std::vector<double> jumps;
  double cost_scale = 1;
  double usage_scale = 1;
  for (size_t i = 0; i < count; ++i) {
    jumps.assign(dimensions + 1, 0);
    for (const auto [node, label] : workspace.trades[i]) {
      for (const Segment& segment : graph.segments(node)) {
        const Wide* usages = graph.usages(segment);
        const double amount =
            ToDouble(usages[label] - usages[workspace.state.label(node)]);
        jumps[rank[segment.begin]] += amount;
        jumps[rank[segment.end]] -= amount;
      }
      workspace.budget.Spend(20 + 5 * std::ssize(graph.segments(node)));
    }
    double usage = 0;
    for (size_t d = 0; d < dimensions; ++d) {
      knapsack_.usages[d][i] = static_cast<float>(usage += jumps[d]);
      usage_scale += std::abs(usage);
    }
    cost_scale += std::abs(knapsack_.costs[i]);
  }
  const double total = workspace.prices.total();
  const double least_worth =
      total > 0 ? 0.05 * total / static_cast<double>(dimensions)
                : cost_scale / usage_scale;
  knapsack_.room.clear();
  knapsack_.worth.clear();
  for (const int time : watched_) {
    knapsack_.room.push_back(
        -ToDouble(workspace.state.timeline().Excess(time)));
    knapsack_.worth.push_back(workspace.prices.prices()[time] + least_worth);
  }
  workspace.budget.Spend(3 * count * dimensions + graph.time_count());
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
    const auto add = [&](int node) {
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

// The points with the least slack for their price.
void Exchange::WatchTightTimes(Workspace& workspace) {
  const Timeline& timeline = workspace.state.timeline();
  std::vector<std::pair<double, int>> tight;
  for (int time = 0; time < workspace.graph.time_count(); ++time) {
    if (workspace.prices.prices()[time] > 0 ||
        std::ranges::binary_search(watched_, time)) {
      tight.emplace_back(-ToDouble(timeline.Excess(time)), time);
    }
  }
  std::ranges::sort(tight);
  tight.resize(std::min<size_t>(tight.size(), (size_t)128));
  watched_.clear();
  for (const auto& [slack, time] : tight) Watch(time);
  Watch(timeline.WorstTime());
}

void Exchange::Run(Workspace& workspace) {
  State& state = workspace.state;
  WatchTightTimes(workspace);
  const Score before = state.score();
  // Repairs get dearer step by step, so that cheap ones have time to turn up.
  if (before.overflow > 0)
    workspace.repair_rate =
        std::min(1e24 / ToDouble(before.overflow), workspace.repair_rate * 1.5);
  if (SelectTrades(workspace) == 0) return;
  AddConflicts(workspace);
  knapsack_.overflow_cost =
      before.overflow > 0
          ? workspace.repair_rate
          : ToDouble(workspace.graph.overflow_cost().value_or(0));
  for (int attempt = 0; attempt < kMaxAttempts; ++attempt) {
    AddUsages(workspace);
    const std::vector<int> chosen =
        SolveKnapsack(knapsack_, (int)300, workspace.random, workspace.budget);
    if (chosen.empty()) return;
    for (const int i : chosen) state.Apply(workspace.trades[i]);
    Watch(state.timeline().WorstTime());
    if (state.score() < before) return;
    for (const int i : chosen) state.Apply(workspace.trades[i]);
  }
}

}  // namespace shardlens
