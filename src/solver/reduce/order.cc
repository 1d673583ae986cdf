#include "solver/reduce/order.h"

#include <algorithm>
#include <cstdint>

namespace shardlens::solver {
namespace {

// Appends the unseen nodes that `start` reaches.
void Explore(const Graph& graph, NodeId start, std::vector<uint8_t>& seen,
             std::vector<NodeId>& order) {
  seen[start] = 1;
  order.push_back(start);
  for (size_t next = order.size() - 1; next < order.size(); ++next) {
    for (const Arc& arc : graph.arcs(order[next])) {
      if (seen[arc.other] != 0) continue;
      seen[arc.other] = 1;
      order.push_back(arc.other);
    }
  }
}

}  // namespace

std::vector<NodeId> SweepOrder(const Graph& graph) {
  std::vector<uint8_t> seen(graph.node_count());
  std::vector<NodeId> hubs;
  for (const NodeId node : graph.nodes()) {
    if (graph.degree(node) < kHubDegree) continue;
    hubs.push_back(node);
    seen[node] = 1;
  }
  std::vector<NodeId> order;
  std::vector<NodeId> component;
  for (const NodeId node : graph.nodes()) {
    if (seen[node] != 0) continue;
    component.clear();
    Explore(graph, node, seen, component);
    for (const NodeId member : component) seen[member] = 0;
    Explore(graph, component.back(), seen, order);
  }

  std::vector<int> position(graph.node_count());
  for (int i = 0; i < std::ssize(order); ++i) position[order[i]] = i;
  std::vector<int> around;
  for (const NodeId hub : hubs) {
    around.clear();
    for (const Arc& arc : graph.arcs(hub)) {
      if (graph.degree(arc.other) < kHubDegree) {
        around.push_back(position[arc.other]);
      }
    }
    std::ranges::sort(around);
    position[hub] = around.empty() ? 0 : around[around.size() / 2];
    order.push_back(hub);
  }
  std::ranges::stable_sort(order, {},
                           [&](NodeId node) { return position[node]; });
  return order;
}

}  // namespace shardlens::solver
