// Tells which nodes look the same from where they stand.

#ifndef SHARDLENS_SOLVER_REDUCE_LIKENESS_H_
#define SHARDLENS_SOLVER_REDUCE_LIKENESS_H_

#include <cstdint>

#include "solver/graph/graph.h"

namespace shardlens::solver {

// Whether two nodes have the same costs, the same usages in each segment, and
// the same table on each arc. Times and neighbours may differ.
bool LookAlike(const Graph& graph, NodeId a, NodeId b);

// Equal for nodes that look alike, also across graphs.
uint64_t Looks(const Graph& graph, NodeId node);

// About the ticks that either takes.
int64_t TicksToLook(const Graph& graph, NodeId node);

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_REDUCE_LIKENESS_H_
