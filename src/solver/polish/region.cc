#include "solver/polish/region.h"

#include <utility>

namespace shardlens {

int PickHub(const Graph& graph, base::Random& random) {
  if (graph.edge_count() == 0) return random.Below(graph.node_count());
  const Edge& edge = random.Pick(graph.data().edges);
  return graph.degree(edge.row_node) > graph.degree(edge.column_node)
             ? edge.row_node
             : edge.column_node;
}

std::vector<int> GrowRegion(const Graph& graph, int seed, int size,
                            base::Random& random, Budget& budget) {
  const double hub_degree = random.LogUniform(8, 1000);
  std::vector<bool> taken(graph.node_count());
  std::vector<int> region = {seed};
  std::vector<int> hubs;
  taken[seed] = true;
  int64_t ticks = 200;
  const auto expand = [&](int node) {
    const std::span<const Arc> arcs = graph.arcs(node);
    const size_t shift = random.Below(arcs.size());
    for (size_t i = 0; i < arcs.size() && std::ssize(region) < size; ++i) {
      const int other = arcs[(i + shift) % arcs.size()].other;
      if (!taken[other]) region.push_back(other);
      taken[other] = true;
    }
    ticks += 10 + 5 * std::ssize(arcs);
  };
  for (size_t next = 0; std::ssize(region) < size;) {
    if (next < region.size()) {
      const int node = region[next++];
      if (node != seed && graph.degree(node) > hub_degree) {
        hubs.push_back(node);
      } else {
        expand(node);
      }
    } else if (!hubs.empty()) {
      expand(hubs.back());
      hubs.pop_back();
    } else {
      break;
    }
  }
  budget.Spend(ticks);
  return region;
}

}  // namespace shardlens
