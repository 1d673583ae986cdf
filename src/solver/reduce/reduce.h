// The reduction loop: propagate, drop dominated labels, merge, contract.

#ifndef SHARDLENS_SOLVER_REDUCE_REDUCE_H_
#define SHARDLENS_SOLVER_REDUCE_REDUCE_H_

#include <optional>

#include "solver/graph/budget.h"
#include "solver/graph/domains.h"
#include "solver/graph/graph.h"
#include "solver/graph/parallel_for.h"
#include "solver/graph/techniques.h"
#include "solver/reduce/postsolve.h"

namespace shardlens::solver {

struct Reduced {
  // In the normal form of `Contract`. No label is banned or lacks a partner.
  Graph graph;
  Postsolve postsolve;
};

// A smaller graph with the same optimum as `domains` allows. None if there is
// no valid plan, or if `budget.stopped()`.
std::optional<Reduced> Reduce(Domains domains, const Techniques& techniques,
                              Budget& budget, const ParallelFor& parallel = {});
// The same for a whole graph, which is freed as soon as possible.
std::optional<Reduced> Reduce(Graph graph, const Techniques& techniques,
                              Budget& budget, const ParallelFor& parallel = {});

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_REDUCE_REDUCE_H_
