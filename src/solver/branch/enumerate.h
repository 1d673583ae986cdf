// Depth-first enumeration. On a graph of a few nodes it ends before a
// relaxation has warmed up.

#ifndef SHARDLENS_SOLVER_BRANCH_ENUMERATE_H_
#define SHARDLENS_SOLVER_BRANCH_ENUMERATE_H_

#include <optional>

#include "solver/graph/budget.h"
#include "solver/graph/graph.h"

namespace shardlens::solver {

struct Enumeration {
  // Whether `best` is optimal, or its absence proves that no plan is valid.
  bool complete = false;
  std::optional<Labeling> best;
};

// Gives up after a fraction of a millisecond. `graph` must be in normal form.
Enumeration Enumerate(const Graph& graph, Budget& budget);

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_BRANCH_ENUMERATE_H_
