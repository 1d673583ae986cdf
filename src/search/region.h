// Picks the connected set of nodes that a move works on.

#ifndef SHARDLENS_SEARCH_REGION_H_
#define SHARDLENS_SEARCH_REGION_H_

#include <vector>

#include "model/budget.h"
#include "model/graph.h"
#include "model/random.h"

namespace shardlens {

// A node drawn with a strong bias toward high degree.
int PickHub(const Graph& graph, Random& random);

// Up to `size` nodes around `seed`, which comes first. Hubs join a region, but
// it may or may not grow through them: they touch every layer of a model.
std::vector<int> GrowRegion(const Graph& graph, int seed, int size,
                            Random& random, Budget& budget);

}  // namespace shardlens

#endif  // SHARDLENS_SEARCH_REGION_H_
