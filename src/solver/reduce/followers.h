// Merging: where each label of u allows exactly one label of v, v follows u.

#ifndef SHARDLENS_SOLVER_REDUCE_FOLLOWERS_H_
#define SHARDLENS_SOLVER_REDUCE_FOLLOWERS_H_

#include "solver/graph/budget.h"
#include "solver/graph/domains.h"
#include "solver/reduce/lift.h"

namespace shardlens {

// The lift that keeps only the live labels, fixes the nodes that have one, and
// if `merge` is set, merges followers into their leaders. Bans must have been
// propagated in `domains`.
Lift FindFollowers(const Domains& domains, bool merge, Budget& budget);

}  // namespace shardlens

#endif  // SHARDLENS_SOLVER_REDUCE_FOLLOWERS_H_
