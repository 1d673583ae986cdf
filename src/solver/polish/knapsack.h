// A knapsack with several dimensions and conflicts, solved by tabu search that
// weaves across the boundary between fitting and overflowing: strategic
// oscillation (Glover and Kochenberger, 1996).

#ifndef SHARDLENS_SOLVER_POLISH_KNAPSACK_H_
#define SHARDLENS_SOLVER_POLISH_KNAPSACK_H_

#include <vector>

#include "base/random.h"
#include "solver/graph/budget.h"
#include "solver/graph/lanes.h"

namespace shardlens::solver {

struct Knapsack {
  // Per dimension: the room left, which may be negative, and about what a
  // unit of it is worth (positive).
  std::vector<double> room;
  std::vector<double> worth;
  // Per item; either sign.
  std::vector<double> costs;
  // usages[dimension][item]; either sign.
  std::vector<std::vector<float>> usages;
  // Per item: the items that cannot be taken with it. Symmetric.
  std::vector<std::vector<int>> conflicts;
  // If positive, overflow is allowed at this cost per unit of the worst.
  double overflow_cost = 0;
};

// The best set found in `steps` steps: least overflow first, then least cost.
// It is no worse than the empty set.
std::vector<int> SolveKnapsack(const Knapsack& knapsack, int steps,
                               base::Random& random, Budget& budget);

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_POLISH_KNAPSACK_H_
