#include "reduce/dominance.h"

#include <algorithm>
#include <vector>

namespace shardlens {
namespace {

// The search is quadratic in a node's labels; only the cheapest may dominate.
constexpr size_t kMaxRivals = 256;

class DominanceTest {
 public:
  DominanceTest(const Domains& domains, int node)
      : domains_(domains), graph_(domains.graph()), node_(node) {}

  bool Dominates(int a, int b) {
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
      for (int other = 0; other < graph_.label_count(arc.other); ++other) {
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
  int node_;
  int64_t ticks_ = 0;
};

}  // namespace

void DropDominated(Domains& domains, Budget& budget) {
  const Graph& graph = domains.graph();
  std::vector<int> labels;
  for (int node = 0; node < graph.node_count() && !budget.stopped(); ++node) {
    const std::span<const Wide> costs = graph.costs(node);
    domains.List(node, labels);
    std::ranges::stable_sort(labels, {}, [&](int i) { return costs[i]; });
    DominanceTest test(domains, node);
    const auto rivals =
        std::span(labels).first(std::min(labels.size(), kMaxRivals));
    for (const int b : labels) {
      for (const int a : rivals) {
        if (costs[a] > costs[b]) break;
        if (a != b && domains.Has(node, a) && test.Dominates(a, b)) {
          domains.Drop(node, b);
          break;
        }
      }
    }
    budget.Spend(100 + test.ticks());
  }
}

}  // namespace shardlens
