// Two ways to pose a far smaller problem, whose plans are plans of the graph,
// and to search it with a relaxation and dives of its own.

#ifndef SHARDLENS_SOLVER_RUN_COARSE_SEARCH_H_
#define SHARDLENS_SOLVER_RUN_COARSE_SEARCH_H_

#include <optional>
#include <vector>

#include "base/random.h"
#include "solver/graph/budget.h"
#include "solver/graph/graph.h"
#include "solver/graph/techniques.h"

namespace shardlens::solver {

struct CoarsePlan {
  Labeling labels;
  std::vector<double> prices;
};

// A plan that repeats one pattern in every layer. None if the graph repeats
// nothing, or no such plan was found.
std::optional<CoarsePlan> SearchTied(const Graph& graph,
                                     const Techniques& techniques,
                                     base::Random& random, Budget& budget);

// Plans anew one region of a few hundred nodes; the rest keeps its `labels`,
// which must be valid. The work hardly grows with the graph, unlike a dive's.
std::optional<CoarsePlan> SearchRegion(const Graph& graph,
                                       const Labeling& labels,
                                       const Techniques& techniques,
                                       base::Random& random, Budget& budget);

// A graph with no more nodes than this is one region.
inline constexpr int kLargestRegion = 1000;

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_RUN_COARSE_SEARCH_H_
