#include "solver/reduce/followers.h"

#include <vector>

#include "base/disjoint_sets.h"

namespace shardlens::solver {
namespace {

// A follower's edges grow to its leader's label count; this caps the growth.
constexpr int64_t kMaxAddedCells = 1 << 22;

// The only live label across `arc` that `label` allows, or -1.
Label OnlyPartner(const Domains& domains, const Arc& arc, Label label) {
  const float* row = arc.Row(label);
  Label partner{-1};
  for (const Label other : domains.graph().labels(arc.other)) {
    if (row[other] >= kHuge || !domains.Has(arc.other, other)) continue;
    if (partner >= 0) return Label{-1};
    partner = other;
  }
  return partner;
}

bool Determines(const Domains& domains, NodeId node, const Arc& arc) {
  if (!arc.table->has_ban || domains.size(node) < domains.size(arc.other)) {
    return false;
  }
  for (const Label label : domains.graph().labels(node)) {
    if (domains.Has(node, label) && OnlyPartner(domains, arc, label) < 0) {
      return false;
    }
  }
  return true;
}

// A forest: for each node that follows another, the arc that leads to it.
std::vector<const Arc*> FindLeaders(const Domains& domains, Budget& budget) {
  const Graph& graph = domains.graph();
  std::vector<const Arc*> led_by(graph.node_count());
  base::DisjointSets trees(graph.node_count());
  for (NodeId node{0}; node < graph.node_count() && !budget.stopped(); ++node) {
    if (domains.size(node) == 1) continue;
    int64_t columns = 0;
    for (const Arc& arc : graph.arcs(node)) columns += domains.size(arc.other);
    budget.Spend(20 + columns * (2 + domains.size(node) / 4));
    // The leader with the fewest labels keeps the tables small.
    const Arc* best = nullptr;
    for (const Arc& arc : graph.arcs(node)) {
      const int size = domains.size(arc.other);
      if ((best == nullptr || size < domains.size(best->other)) &&
          (size - domains.size(node)) * columns <= kMaxAddedCells &&
          trees.Find(node) != trees.Find(arc.other) &&
          Determines(domains, arc.other, graph.reverse(arc))) {
        best = &arc;
      }
    }
    if (best == nullptr) continue;
    trees.Join(best->other, node);
    led_by[node] = &graph.reverse(*best);
  }
  return led_by;
}

}  // namespace

Postsolve FindFollowers(const Domains& domains, bool merge, Budget& budget) {
  const Graph& graph = domains.graph();
  const int count = graph.node_count();
  const std::vector<const Arc*> led_by =
      merge ? FindLeaders(domains, budget) : std::vector<const Arc*>(count);

  std::vector<NodeId> leaders(count, Postsolve::kFixed);
  std::vector<std::vector<Label>> labels(count);
  std::vector<NodeId> pending;
  NodeId new_count{0};
  for (NodeId root{0}; root < count; ++root) {
    if (led_by[root] != nullptr) continue;
    domains.List(root, labels[root]);
    if (domains.size(root) == 1) continue;
    leaders[root] = new_count++;
    for (pending = {root}; !pending.empty();) {
      const NodeId node = pending.back();
      pending.pop_back();
      for (const Arc& arc : graph.arcs(node)) {
        if (led_by[arc.other] != &arc) continue;
        leaders[arc.other] = leaders[root];
        for (const Label label : labels[node]) {
          labels[arc.other].push_back(OnlyPartner(domains, arc, label));
        }
        pending.push_back(arc.other);
      }
    }
  }
  Postsolve postsolve;
  for (NodeId node{0}; node < count; ++node)
    postsolve.Add(leaders[node], labels[node]);
  budget.Spend(100 * int64_t{count} + 5 * int64_t{domains.total_size()});
  return postsolve;
}

}  // namespace shardlens::solver
