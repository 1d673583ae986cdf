// Merging: where each label of u allows exactly one label of v, v follows u.

#ifndef SHARDLENS_REDUCE_FOLLOWERS_H_
#define SHARDLENS_REDUCE_FOLLOWERS_H_

#include "model/budget.h"
#include "model/domains.h"
#include "reduce/lift.h"

namespace shardlens {

// The lift that keeps only the live labels, fixes the nodes that have one, and
// if `merge` is set, merges followers into their leaders. Bans must have been
// propagated in `domains`.
Lift FindFollowers(const Domains& domains, bool merge, Budget& budget);

}  // namespace shardlens

#endif  // SHARDLENS_REDUCE_FOLLOWERS_H_
