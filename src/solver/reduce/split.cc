#include "solver/reduce/split.h"

#include <numeric>
#include <span>
#include <utility>

#include "base/disjoint_sets.h"
#include "solver/reduce/order.h"

namespace shardlens::solver {
namespace {

// Over the nodes, and after them the time points.
base::DisjointSets FindComponents(const Graph& graph, bool separate) {
  const int nodes = graph.node_count();
  base::DisjointSets sets(nodes + graph.time_count());
  for (const Edge& edge : graph.data().edges) {
    sets.Join(edge.row_node, edge.column_node);
  }
  // How many segments span both a point and the next, as differences.
  std::vector<int> spanning(graph.time_count());
  for (NodeId node{0}; node < nodes; ++node) {
    if (!separate) sets.Join(0, node);
    for (const Segment& segment : graph.segments(node)) {
      sets.Join(node, nodes + segment.begin);
      ++spanning[segment.begin];
      --spanning[segment.end - 1];
    }
  }
  std::partial_sum(spanning.begin(), spanning.end(), spanning.begin());
  for (int time = 0; time + 1 < graph.time_count(); ++time) {
    if (spanning[time] > 0 || graph.overflow_cost()) {
      sets.Join(nodes + time, nodes + time + 1);
    }
  }
  return sets;
}

}  // namespace

std::vector<Part> Split(const Graph& graph, const Techniques& techniques,
                        Budget& budget) {
  const int nodes = graph.node_count();
  base::DisjointSets sets = FindComponents(graph, techniques.Has("split"));
  std::vector<NodeId> order(nodes);
  std::iota(order.begin(), order.end(), NodeId{0});
  if (techniques.Has("order")) order = SweepOrder(graph);
  std::vector<int> part_of_set(nodes + graph.time_count(), -1);
  std::vector<std::vector<NodeId>> members;
  std::vector<NodeId> new_node(nodes);
  for (const NodeId node : order) {
    int& part = part_of_set[sets.Find(node)];
    if (part < 0) {
      part = static_cast<int>(members.size());
      members.emplace_back();
    }
    new_node[node] = NodeId(members[part].size());
    members[part].push_back(node);
  }

  std::vector<GraphData> data(members.size());
  std::vector<int> new_time(graph.time_count());
  for (int time = 0; time < graph.time_count(); ++time) {
    const int part = part_of_set[sets.Find(nodes + time)];
    if (part < 0) continue;
    new_time[time] = static_cast<int>(data[part].times.size());
    data[part].capacities.push_back(graph.capacity(time));
    data[part].times.push_back(graph.data().times[time]);
  }
  for (const Edge& edge : graph.data().edges) {
    data[part_of_set[sets.Find(edge.row_node)]].edges.push_back(
        {new_node[edge.row_node], new_node[edge.column_node], edge.table});
  }
  std::vector<Part> parts;
  for (size_t part = 0; part < members.size(); ++part) {
    data[part].overflow_cost = graph.overflow_cost();
    for (const NodeId node : members[part]) {
      data[part].AddNode(graph.costs(node));
      for (const Segment& segment : graph.segments(node)) {
        data[part].AddSegment(
            new_time[segment.begin], new_time[segment.end - 1] + 1,
            std::span(graph.usages(segment), graph.label_count(node)));
      }
    }
    parts.push_back({Graph(std::move(data[part])), std::move(members[part])});
  }
  budget.Spend(200 * int64_t{nodes + graph.edge_count()} +
               10 * std::ssize(graph.data().usages));
  return parts;
}

}  // namespace shardlens::solver
