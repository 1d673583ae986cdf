// Chooses the order in which to eliminate a region's variables, and which of
// them to freeze so that no table grows too large.

#ifndef SHARDLENS_SOLVER_POLISH_ELIMINATION_ORDER_H_
#define SHARDLENS_SOLVER_POLISH_ELIMINATION_ORDER_H_

#include <array>
#include <span>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "base/random.h"
#include "solver/graph/budget.h"
#include "solver/graph/graph.h"

namespace shardlens::solver {

// A node that may change, and the labels that it may take.
struct Variable {
  NodeId node;
  int count = 0;
  std::array<Label, kLanes> labels = {};
  // Added to the labels' costs.
  std::array<float, kLanes> charges = {};
};

// Keeps its scratch space between calls.
class EliminationOrder {
 public:
  explicit EliminationOrder(const Graph& graph);

  // Reorders `variables` greedily, smallest table first, and removes the hubs
  // that would make a table pass 2^`max_bits` cells. The first variable is
  // the last to be removed. Counts are at least 2. Leaves none if the budget
  // runs out.
  void Arrange(std::vector<Variable>& variables, int max_bits,
               base::Random& random, Budget& budget);

 private:
  // Most lists are this short, and need no allocation.
  using Neighbours = absl::InlinedVector<int, 6>;

  void Connect(const std::vector<Variable>& variables);
  void Enqueue(int index);
  int PopLightest();
  int PopHub(base::Random& random);
  bool AreNeighbours(int a, int b);
  void Tidy(Neighbours& list) const;
  void Remove(int index, bool fill);

  const Graph& graph_;
  std::vector<int> index_of_;
  // Per variable. Sizes are logarithms, so that they add up. A long list of
  // neighbours may hold removed ones.
  std::vector<Neighbours> neighbours_;
  std::vector<int> own_size_;
  std::vector<int> table_size_;
  std::vector<uint8_t> removed_;
  std::vector<double> hub_noise_;
  // By table size; may hold outdated entries.
  std::vector<std::vector<int>> queues_;
  int lightest_ = 0;
  std::vector<std::pair<double, int>> hubs_;
  int64_t ticks_ = 0;
  std::vector<Variable> arranged_;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_POLISH_ELIMINATION_ORDER_H_
