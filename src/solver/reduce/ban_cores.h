// Where forbidden costs cannot be avoided. A core is a set of bans that no plan
// respects all of, as in core-guided MaxSAT (Fu and Malik, 2006). Lifting the
// cores alone keeps the other bans, and with them the merges.

#ifndef SHARDLENS_SOLVER_REDUCE_BAN_CORES_H_
#define SHARDLENS_SOLVER_REDUCE_BAN_CORES_H_

#include <vector>

#include "problem/checked_problem.h"
#include "solver/graph/budget.h"
#include "solver/graph/graph.h"

namespace shardlens::solver {

struct BanCores {
  // Marks nodes of the problem, as `Translate` takes them; empty without cores.
  std::vector<bool> paying;
  // Every plan breaks the bans of this many of those nodes and edges, or more.
  int count = 0;
};

// The disjoint cores that arc consistency shows; memory plays no part. `graph`
// is the translation of `checked` with every ban in place.
BanCores FindBanCores(const problem::CheckedProblem& checked,
                      const Graph& graph, Budget& budget);

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_REDUCE_BAN_CORES_H_
