#include "solver/polish/region.h"

#include <utility>

namespace shardlens::solver {
namespace {

// A region grows last through the nodes above a degree drawn between these.
constexpr double kLeastHubDegree = 8;
constexpr double kMostHubDegree = 1000;

}  // namespace

NodeId PickHub(const Graph& graph, base::Random& random) {
  if (graph.edge_count() == 0) return NodeId(random.Below(graph.node_count()));
  const Edge& edge = random.Pick(graph.data().edges);
  return graph.degree(edge.row_node) > graph.degree(edge.column_node)
             ? edge.row_node
             : edge.column_node;
}

std::vector<NodeId> GrowRegion(const Graph& graph, NodeId seed, int size,
                               base::Random& random, Budget& budget) {
  const double hub_degree = random.LogUniform(kLeastHubDegree, kMostHubDegree);
  std::vector<bool> taken(graph.node_count());
  std::vector<NodeId> region = {seed};
  std::vector<NodeId> hubs;
  taken[seed] = true;
  int64_t ticks = 200 + graph.node_count() / 200;
  const auto expand = [&](NodeId node) {
    const std::span<const Arc> arcs = graph.arcs(node);
    const size_t shift = random.Below(arcs.size());
    for (size_t i = 0; i < arcs.size() && std::ssize(region) < size; ++i) {
      const NodeId other = arcs[(i + shift) % arcs.size()].other;
      ticks += 7;
      if (taken[other] || graph.degree(other) / kMaxDegreePerMember > size)
        continue;
      region.push_back(other);
      taken[other] = true;
    }
    ticks += 10;
  };
  for (size_t next = 0; std::ssize(region) < size;) {
    if (next < region.size()) {
      const NodeId node = region[next++];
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

}  // namespace shardlens::solver
