#include "solver/run/trivial_bound.h"

#include <algorithm>

#include "base/hash_map.h"

namespace shardlens::solver {

Wide TrivialBound(const Problem& problem) {
  Wide sum = 0;
  for (int node = 0; node < problem.node_count(); ++node) {
    sum += std::ranges::min(problem.costs(node));
  }
  base::HashMap<const int64_t*, int64_t> least;
  for (int edge = 0; edge < problem.edge_count(); ++edge) {
    const std::span<const int64_t> costs = problem.edge_costs(edge);
    const auto [entry, is_new] = least.try_emplace(costs.data());
    if (is_new) entry->second = std::ranges::min(costs);
    sum += entry->second;
  }
  return sum;
}

}  // namespace shardlens::solver
