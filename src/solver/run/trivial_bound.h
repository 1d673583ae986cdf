// The bound that is known before any search.

#ifndef SHARDLENS_SOLVER_RUN_TRIVIAL_BOUND_H_
#define SHARDLENS_SOLVER_RUN_TRIVIAL_BOUND_H_

#include "shardlens/problem.h"
#include "solver/graph/wide.h"

namespace shardlens::solver {

// The sum of every node's and edge's least cost.
Wide TrivialBound(const Problem& problem);

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_RUN_TRIVIAL_BOUND_H_
