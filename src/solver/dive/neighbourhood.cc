#include "solver/dive/neighbourhood.h"

#include <algorithm>
#include <queue>
#include <utility>

#include "solver/reduce/order.h"

namespace shardlens::solver {

Domains FreeOnly(const Graph& graph, std::span<const NodeId> region,
                 const Labeling& labels, Budget& budget) {
  std::vector<bool> is_free(graph.node_count());
  for (const NodeId node : region) is_free[node] = true;
  Domains domains(graph);
  for (const NodeId node : graph.nodes()) {
    if (!is_free[node]) domains.Fix(node, labels[node]);
  }
  budget.Spend(3 * int64_t{graph.total_labels()});
  return domains;
}

std::vector<NodeId> GrowCohesiveRegion(const Graph& graph, NodeId seed,
                                       int size, const Labeling& labels,
                                       base::Random& random, Budget& budget) {
  std::vector<bool> taken(graph.node_count());
  std::vector<NodeId> region;
  std::priority_queue<std::pair<double, NodeId>> frontier;
  frontier.emplace(0, seed);
  while (!frontier.empty() && std::ssize(region) < size) {
    const NodeId node = frontier.top().second;
    frontier.pop();
    if (taken[node]) continue;
    taken[node] = true;
    region.push_back(node);
    if (node != seed && graph.degree(node) >= kHubDegree) continue;
    for (const Arc& arc : graph.arcs(node)) {
      if (taken[arc.other]) continue;
      // The most that the neighbour could add by changing alone.
      const float strength = std::ranges::max(
          std::span(arc.Row(labels[node]), graph.label_count(arc.other)));
      frontier.emplace(strength * (1 + random.Uniform()), arc.other);
      budget.Spend(60 + graph.label_count(arc.other));
    }
  }
  return region;
}

}  // namespace shardlens::solver
