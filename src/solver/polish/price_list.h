// What each label's memory costs at given prices, worked out on demand.

#ifndef SHARDLENS_SOLVER_POLISH_PRICE_LIST_H_
#define SHARDLENS_SOLVER_POLISH_PRICE_LIST_H_

#include <span>
#include <vector>

#include "solver/graph/budget.h"
#include "solver/graph/graph.h"

namespace shardlens::solver {

class PriceList {
 public:
  PriceList(const Graph& graph, Budget& budget);

  // One price per time point.
  void Set(std::vector<double> prices);
  const std::vector<double>& prices() const { return prices_; }
  double total() const { return sums_.back(); }
  double Sum(const Segment& segment) const {
    return sums_[segment.end] - sums_[segment.begin];
  }
  // Setting scans the time axis, so on a long one it must wait until this much
  // other work has been done.
  int64_t TicksToLast() const;
  bool IsFresh() const { return budget_->spent() < fresh_until_; }

  // Per label of the node.
  std::span<const double> Charges(NodeId node);

 private:
  const Graph* graph_;
  Budget* budget_;
  std::vector<double> prices_;
  std::vector<double> sums_;
  std::vector<double> charges_;
  int64_t fresh_until_ = 0;
  // Counts the calls of `Set`; per node, the count that its charges are for.
  int64_t edition_ = 0;
  std::vector<int64_t> edition_of_;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_POLISH_PRICE_LIST_H_
