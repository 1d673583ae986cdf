#include "solver/branch/enumerate.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace shardlens::solver {
namespace {

constexpr int kMostNodesToEnumerate = 24;
// About what the first steps of the real search take on such a graph.
constexpr int64_t kMostEnumerationTicks = kTicksPerMillisecond / 2;

// No cost or usage is negative, so a partial plan bounds its completions.
class Enumerator {
 public:
  explicit Enumerator(const Graph& graph)
      : graph_(graph),
        labels_(graph.node_count()),
        slack_(graph.data().capacities) {}

  Enumeration Run(Budget& budget) && {
    Wide overflow = 0;
    for (const Wide slack : slack_) overflow = std::max(overflow, -slack);
    Extend(NodeId(0), 0, overflow);
    budget.Spend(ticks_);
    return {ticks_ <= kMostEnumerationTicks, std::move(best_)};
  }

 private:
  // Adds the node's usage, or with -1 takes it back. Returns the worst overflow
  // at the node's times.
  Wide Occupy(NodeId node, int sign) {
    Wide overflow = 0;
    for (const Segment& segment : graph_.segments(node)) {
      const Wide usage = sign * graph_.usages(segment)[labels_[node]];
      for (int time = segment.begin; time < segment.end; ++time) {
        overflow = std::max(overflow, -(slack_[time] -= usage));
      }
      ticks_ += 4 + 2 * (segment.end - segment.begin);
    }
    return overflow;
  }

  void Extend(NodeId node, Wide cost, Wide overflow) {
    if (overflow > 0 && !graph_.overflow_cost()) return;
    const Wide total = cost + overflow * graph_.overflow_cost().value_or(0);
    if (IsBanned(cost) || (best_ && total >= best_total_)) return;
    if (node == graph_.node_count()) {
      best_ = labels_;
      best_total_ = total;
      return;
    }
    for (const Label label : graph_.labels(node)) {
      if ((ticks_ += 10 + 3 * graph_.degree(node)) > kMostEnumerationTicks)
        return;
      labels_[node] = label;
      Wide extended = cost + graph_.costs(node)[label];
      for (const Arc& arc : graph_.arcs(node)) {
        if (arc.other < node) extended += arc.Cost(label, labels_[arc.other]);
      }
      Extend(NodeId(node + 1), extended, std::max(overflow, Occupy(node, 1)));
      Occupy(node, -1);
    }
  }

  const Graph& graph_;
  Labeling labels_;
  std::vector<Wide> slack_;
  std::optional<Labeling> best_;
  Wide best_total_ = 0;
  int64_t ticks_ = 0;
};

}  // namespace

Enumeration Enumerate(const Graph& graph, Budget& budget) {
  if (graph.node_count() > kMostNodesToEnumerate) return {};
  return Enumerator(graph).Run(budget);
}

}  // namespace shardlens::solver
