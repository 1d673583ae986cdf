#include "solver/reduce/dominance.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace shardlens::solver {
namespace {

// The search is quadratic in a node's labels; only the cheapest may dominate.
constexpr size_t kMaxRivals = 256;
constexpr Label kDropped{-1};

class DominanceTest {
 public:
  DominanceTest(const Domains& domains, NodeId node)
      : domains_(domains), graph_(domains.graph()), node_(node) {}

  bool Dominates(Label a, Label b) {
    ticks_ += 16;
    for (const Segment& segment : graph_.segments(node_)) {
      ticks_ += 2;
      if (graph_.usages(segment)[a] > graph_.usages(segment)[b]) return false;
    }
    // With a zero in each row, no edge can add to the margin, so give up as
    // soon as it is spent.
    Wide margin = graph_.costs(node_)[b] - graph_.costs(node_)[a];
    for (const Arc& arc : graph_.arcs(node_)) {
      Wide worst = 0;
      for (const Label other : graph_.labels(arc.other)) {
        ticks_ += 3;
        const Wide with_b = arc.Cost(b, other);
        if (IsBanned(with_b) || !domains_.Has(arc.other, other)) continue;
        worst = std::max(worst, arc.Cost(a, other) - with_b);
        if (worst > margin) return false;
      }
      margin -= worst;
    }
    return margin >= 0;
  }

  int64_t ticks() const { return ticks_; }

 private:
  const Domains& domains_;
  const Graph& graph_;
  NodeId node_;
  int64_t ticks_ = 0;
};

// Appends the node and each of its dominated labels to `drops`.
void FindDominated(const Domains& domains, NodeId node,
                   std::vector<std::pair<NodeId, Label>>& drops,
                   Budget& budget) {
  const std::span<const Wide> costs = domains.graph().costs(node);
  std::vector<Label> labels;
  domains.List(node, labels);
  std::ranges::stable_sort(labels, {}, [&](int i) { return costs[i]; });
  DominanceTest test(domains, node);
  const auto rivals =
      std::span(labels).first(std::min(labels.size(), kMaxRivals));
  for (Label& b : labels) {
    for (const Label a : rivals) {
      if (a == kDropped || a == b) continue;
      if (costs[a] > costs[b]) break;
      if (test.Dominates(a, b)) {
        drops.emplace_back(node, std::exchange(b, kDropped));
        break;
      }
    }
  }
  budget.Spend(100 + test.ticks());
}

}  // namespace

// A label stays dominated when its neighbours lose labels, so all nodes can be
// examined at once.
void DropDominated(Domains& domains, Budget& budget,
                   const ParallelFor& parallel) {
  std::vector<std::vector<std::pair<NodeId, Label>>> drops(
      ParallelFor::kChunks);
  parallel.ForEach(domains.graph().node_count(), budget,
                   [&](int chunk, int node, Budget& meter) {
                     FindDominated(domains, NodeId(node), drops[chunk], meter);
                   });
  for (const auto& chunk : drops) {
    for (const auto& [node, label] : chunk) domains.Drop(node, label);
  }
}

}  // namespace shardlens::solver
