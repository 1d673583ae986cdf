#include "solver/reduce/followers.h"

#include <algorithm>
#include <span>
#include <vector>

#include "base/disjoint_sets.h"

namespace shardlens::solver {
namespace {

// A follower's tables grow to its leader's label count. One merge may add this
// many cells; all together may double the graph, or add the second number.
constexpr int64_t kMaxCellsAddedByOne = 1 << 19;
constexpr int64_t kCellsAddedFreely = 1 << 24;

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

// The nodes that follow others, as a forest.
class Forest {
 public:
  Forest(const Domains& domains, Budget& budget)
      : domains_(domains),
        graph_(domains.graph()),
        budget_(budget),
        led_by_(graph_.node_count()),
        partners_at_(graph_.node_count()),
        sets_(graph_.node_count()),
        cells_left_(std::max(kCellsAddedFreely, graph_.total_cells())) {
    trees_.reserve(graph_.node_count());
    for (const NodeId node : graph_.nodes())
      trees_.push_back({domains.size(node), 0});
  }

  // The leader with the fewest labels keeps the tables small.
  void FindLeader(NodeId node) {
    budget_.Spend(20 + 15 * graph_.degree(node));
    if (domains_.size(node) == 1) return;
    const int own = sets_.Find(node);
    int64_t columns = trees_[own].columns;
    for (const Arc& arc : graph_.arcs(node)) {
      const int other = sets_.Find(arc.other);
      if (other != own) columns += trees_[other].labels;
    }
    const Arc* best = nullptr;
    int64_t added = 0;
    for (const Arc& arc : graph_.arcs(node)) {
      if (!arc.table->has_ban ||
          domains_.size(arc.other) < domains_.size(node) ||
          (best != nullptr &&
           domains_.size(arc.other) >= domains_.size(best->other))) {
        continue;
      }
      const int other = sets_.Find(arc.other);
      const int labels = trees_[other].labels;
      const int64_t growth =
          (labels - domains_.size(node)) * (columns - labels);
      if (other != own &&
          growth <= std::min(kMaxCellsAddedByOne, cells_left_) &&
          FindPartners(arc.other, graph_.reverse(arc), node)) {
        best = &arc;
        added = growth;
      }
    }
    if (best == nullptr) return;
    const Tree leading = trees_[sets_.Find(best->other)];
    cells_left_ -= added;
    sets_.Join(best->other, node);
    trees_[sets_.Find(node)] = {leading.labels,
                                leading.columns + columns - leading.labels};
    led_by_[node] = &graph_.reverse(*best);
  }

  // The arc that leads to `node` from its leader; null for a root.
  const Arc* led_by(NodeId node) const { return led_by_[node]; }
  // The label of `node` that goes with a live label of its leader.
  Label Partner(NodeId node, Label leaders) const {
    return partners_[partners_at_[node] + leaders];
  }

 private:
  struct Tree {
    // Of its root.
    int labels;
    // About how many labels its followers' neighbours have, all together.
    int64_t columns;
  };

  // Whether each live label of `leader` has only one partner across `arc`.
  bool FindPartners(NodeId leader, const Arc& arc, NodeId node) {
    const size_t start = partners_.size();
    for (const Label label : graph_.labels(leader)) {
      partners_.push_back(domains_.Has(leader, label)
                              ? OnlyPartner(domains_, arc, label)
                              : Label{0});
      budget_.Spend(5 + graph_.label_count(node));
      if (partners_.back() < 0) {
        partners_.resize(start);
        return false;
      }
    }
    partners_at_[node] = start;
    return true;
  }

  const Domains& domains_;
  const Graph& graph_;
  Budget& budget_;
  std::vector<const Arc*> led_by_;
  std::vector<size_t> partners_at_;
  std::vector<Label> partners_;
  base::DisjointSets sets_;
  // By the name of the set.
  std::vector<Tree> trees_;
  int64_t cells_left_;
};

}  // namespace

Postsolve FindFollowers(const Domains& domains, bool merge, Budget& budget) {
  const Graph& graph = domains.graph();
  Forest forest(domains, budget);
  for (NodeId node{0}; merge && node < graph.node_count() && !budget.stopped();
       ++node) {
    forest.FindLeader(node);
  }

  struct Seat {
    NodeId leader = Postsolve::kFixed;
    int count = 0;
    size_t first = 0;
  };
  std::vector<Seat> seats(graph.node_count());
  std::vector<Label> labels;
  labels.reserve(domains.total_size());
  std::vector<NodeId> pending;
  NodeId new_count{0};
  for (const NodeId root : graph.nodes()) {
    if (forest.led_by(root) != nullptr) continue;
    const int count = domains.size(root);
    const NodeId leader = count == 1 ? Postsolve::kFixed : new_count++;
    seats[root] = {leader, count, labels.size()};
    for (const Label label : graph.labels(root)) {
      if (domains.Has(root, label)) labels.push_back(label);
    }
    for (pending.push_back(root); !pending.empty();) {
      const NodeId node = pending.back();
      pending.pop_back();
      for (const Arc& arc : graph.arcs(node)) {
        if (forest.led_by(arc.other) != &arc) continue;
        seats[arc.other] = {leader, count, labels.size()};
        for (int i = 0; i < count; ++i) {
          labels.push_back(
              forest.Partner(arc.other, labels[seats[node].first + i]));
        }
        pending.push_back(arc.other);
      }
    }
  }

  Postsolve postsolve;
  for (const Seat& seat : seats) {
    postsolve.Add(seat.leader,
                  std::span(labels).subspan(seat.first, seat.count));
  }
  budget.Spend(50 * std::ssize(seats) + 4 * std::ssize(labels));
  return postsolve;
}

}  // namespace shardlens::solver
