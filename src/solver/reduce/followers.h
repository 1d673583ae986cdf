// Merging, or the elimination of functional constraints (Zhang and Yap, 2011):
// where each label of u allows exactly one label of v, v follows u.

#ifndef SHARDLENS_SOLVER_REDUCE_FOLLOWERS_H_
#define SHARDLENS_SOLVER_REDUCE_FOLLOWERS_H_

#include "solver/graph/budget.h"
#include "solver/graph/domains.h"
#include "solver/reduce/postsolve.h"

namespace shardlens::solver {

// The map that keeps only the live labels, fixes the nodes that have one, and
// if `merge` is set, merges followers into their leaders. Bans must have been
// propagated in `domains`.
Postsolve FindFollowers(const Domains& domains, bool merge, Budget& budget);

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_REDUCE_FOLLOWERS_H_
