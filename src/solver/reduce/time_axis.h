// Drops the time points at which memory cannot be the first to run out.

#ifndef SHARDLENS_SOLVER_REDUCE_TIME_AXIS_H_
#define SHARDLENS_SOLVER_REDUCE_TIME_AXIS_H_

#include "solver/graph/graph.h"

namespace shardlens::solver {

// Moves each segment's least usage into the capacities, then keeps only the
// points that some plan overflows and that no other point implies. Under a
// soft limit, the overflow that no plan avoids is charged to the offset.
// A hard capacity is rounded down to what the usages there can add up to.
void PruneTimeAxis(GraphData& data);

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_REDUCE_TIME_AXIS_H_
