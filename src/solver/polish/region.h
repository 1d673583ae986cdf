// Picks the connected set of nodes that a move works on.

#ifndef SHARDLENS_SOLVER_POLISH_REGION_H_
#define SHARDLENS_SOLVER_POLISH_REGION_H_

#include <vector>

#include "base/random.h"
#include "solver/graph/budget.h"
#include "solver/graph/graph.h"

namespace shardlens::solver {

// A node costs a move time in proportion to its degree, so it joins no region
// that is smaller than that by more than this factor, unless as the seed.
inline constexpr int kMaxDegreePerMember = 32;

// A node drawn with a strong bias toward high degree.
NodeId PickHub(const Graph& graph, base::Random& random);

// Up to `size` nodes around `seed`, which comes first. Hubs join a region, but
// it may or may not grow through them: they touch every layer of a model.
std::vector<NodeId> GrowRegion(const Graph& graph, NodeId seed, int size,
                               base::Random& random, Budget& budget);

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_POLISH_REGION_H_
