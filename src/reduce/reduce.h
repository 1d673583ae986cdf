// The reduction loop: propagate, drop dominated labels, merge, contract.

#ifndef SHARDLENS_REDUCE_REDUCE_H_
#define SHARDLENS_REDUCE_REDUCE_H_

#include <optional>

#include "model/budget.h"
#include "model/domains.h"
#include "model/graph.h"
#include "model/helpers.h"
#include "model/techniques.h"
#include "reduce/lift.h"

namespace shardlens {

struct Reduced {
  // In the normal form of `Contract`. No label is banned or lacks a partner.
  Graph graph;
  Lift lift;
};

// A smaller graph with the same optimum as `domains` allows. None if there is
// no valid plan, or if `budget.stopped()`.
std::optional<Reduced> Reduce(Domains domains, const Techniques& techniques,
                              Budget& budget, const Helpers& helpers = {});

}  // namespace shardlens

#endif  // SHARDLENS_REDUCE_REDUCE_H_
