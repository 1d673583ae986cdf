// The surroundings of a plan, for a dive that is to change only part of it.

#ifndef SHARDLENS_SOLVER_DIVE_NEIGHBOURHOOD_H_
#define SHARDLENS_SOLVER_DIVE_NEIGHBOURHOOD_H_

#include <span>
#include <vector>

#include "base/random.h"
#include "solver/graph/domains.h"

namespace shardlens::solver {

// Every node outside `region` keeps its label.
Domains FreeOnly(const Graph& graph, std::span<const NodeId> region,
                 const Labeling& labels, Budget& budget);

// Up to `size` nodes around `seed`, along the dearest edges first (Prim, 1957),
// so that only weak ones hold the region to the rest. It grows through no hub.
std::vector<NodeId> GrowCohesiveRegion(const Graph& graph, NodeId seed,
                                       int size, const Labeling& labels,
                                       base::Random& random, Budget& budget);

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_DIVE_NEIGHBOURHOOD_H_
