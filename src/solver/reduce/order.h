// The order in which a graph's nodes are stored and swept. Whatever order the
// user gave, neighbours end up close: that keeps a sweep in the cache, and lets
// it carry news along a whole chain of layers.

#ifndef SHARDLENS_SOLVER_REDUCE_ORDER_H_
#define SHARDLENS_SOLVER_REDUCE_ORDER_H_

#include <vector>

#include "solver/graph/graph.h"

namespace shardlens::solver {

// A node with this many neighbours is a hub: in a model, it touches every
// layer.
inline constexpr int kHubDegree = 20;

// Breadth first from a far end (Cuthill and McKee, 1969), around the hubs. Each
// hub goes to the middle of its neighbours, where the fewest chains pass
// through it, so that it answers its messages most strongly.
std::vector<NodeId> SweepOrder(const Graph& graph);

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_REDUCE_ORDER_H_
