// Combines trades: frees memory where that is cheap, to spend it where it pays
// or to end an overflow. Trades that do not touch add up, so the choice among
// them is a knapsack.

#ifndef SHARDLENS_SOLVER_POLISH_EXCHANGE_H_
#define SHARDLENS_SOLVER_POLISH_EXCHANGE_H_

#include <vector>

#include "solver/polish/knapsack.h"
#include "solver/polish/workspace.h"

namespace shardlens::solver {

class Exchange : public Move {
 public:
  explicit Exchange(const Workspace& workspace)
      : trades_at_(workspace.graph.node_count()) {}

  static double Share(const Graph& graph) {
    return graph.time_count() > 0 ? 0.6 : 0;
  }

  // The graph must have a time point.
  void Run(Workspace& workspace) override;

 private:
  void Watch(int time);
  void WatchTightTimes(Workspace& workspace);
  bool IsInWindow(const Graph& graph, const Trade& trade) const;
  void SelectTrades(Workspace& workspace);
  void AddUsages(Workspace& workspace);
  void AddConflicts(Workspace& workspace);

  // The time points that the knapsack has dimensions for, in order: those with
  // a price, and those that an exchange has overflowed.
  std::vector<int> watched_;
  // Only trades whose nodes live within these time points become items.
  int window_begin_ = 0;
  int window_end_ = 0;
  // Its items are the first of the workspace's trades.
  Knapsack knapsack_;
  std::vector<std::vector<int>> trades_at_;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_POLISH_EXCHANGE_H_
