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
  // Per label of the node.
  std::span<const double> Charges(NodeId node);

 private:
  const Graph* graph_;
  Budget* budget_;
  std::vector<double> prices_;
  std::vector<double> sums_;
  std::vector<double> charges_;
  std::vector<uint8_t> known_;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_POLISH_PRICE_LIST_H_
