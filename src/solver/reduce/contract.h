// Builds the smaller graph that a postsolve map describes.

#ifndef SHARDLENS_SOLVER_REDUCE_CONTRACT_H_
#define SHARDLENS_SOLVER_REDUCE_CONTRACT_H_

#include <optional>

#include "solver/graph/budget.h"
#include "solver/graph/graph.h"
#include "solver/graph/parallel_for.h"
#include "solver/reduce/postsolve.h"

namespace shardlens::solver {

// Any plan of the result costs what its postsolved plan costs in `graph`, and
// fits exactly when that one does. The result is in normal form: a pair of
// nodes has at most one edge; no cost or usage is negative; and every node's
// costs, and every row and column of a table, hold a zero unless all are
// banned. None if the budget ran out. The fixed nodes' choices must not be
// banned.
std::optional<Graph> Contract(const Graph& graph, const Postsolve& postsolve,
                              Budget& budget, const ParallelFor& parallel = {});

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_REDUCE_CONTRACT_H_
