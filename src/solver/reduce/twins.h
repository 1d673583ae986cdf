// Symmetry. Twins are nodes with the same costs, usages, times, neighbours and
// tables, so all that matters is how many of them take each label. They become
// one node with a label for each way of counting.

#ifndef SHARDLENS_SOLVER_REDUCE_TWINS_H_
#define SHARDLENS_SOLVER_REDUCE_TWINS_H_

#include <optional>

#include "solver/graph/budget.h"
#include "solver/graph/graph.h"
#include "solver/reduce/postsolve.h"

namespace shardlens::solver {

// The map that joins twins and keeps the optimum; none if there are none to
// join. `graph` must be in the normal form of `Contract`.
std::optional<Postsolve> JoinTwins(const Graph& graph, Budget& budget);

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_REDUCE_TWINS_H_
