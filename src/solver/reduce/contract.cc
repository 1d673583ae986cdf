#include "solver/reduce/contract.h"

#include <algorithm>
#include <cassert>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "solver/graph/minima.h"
#include "solver/reduce/edge_merger.h"
#include "solver/reduce/time_axis.h"

namespace shardlens::solver {
namespace {

class Contraction {
 public:
  Contraction(const Graph& graph, const Postsolve& postsolve, Budget& budget)
      : graph_(graph),
        postsolve_(postsolve),
        budget_(budget),
        members_(postsolve) {
    data_.offset = graph.offset();
    data_.capacities = graph.data().capacities;
    data_.times = graph.data().times;
    data_.overflow_cost = graph.overflow_cost();
  }

  std::optional<Graph> Run(const ParallelFor& parallel) && {
    data_.costs.reserve(graph_.total_labels());
    data_.usages.reserve(graph_.data().usages.size());
    FoldFixedNodes();
    for (NodeId node{0}; node < postsolve_.new_count(); ++node) {
      if (budget_.stopped()) return std::nullopt;
      AddNode(node);
      AddSegments(node);
    }
    MergeEdges(graph_, postsolve_, members_, data_, budget_, parallel);
    if (budget_.stopped()) return std::nullopt;
    for (NodeId node{0}; node < postsolve_.new_count(); ++node) {
      const Wide least =
          ExtractMinimum(std::span(data_.costs)
                             .subspan(data_.first_label[node],
                                      postsolve_.new_label_count(node)));
      if (!IsBanned(least)) data_.offset += least;
    }
    budget_.Spend(12 * std::ssize(data_.usages) + 50 * graph_.time_count());
    if (budget_.stopped()) return std::nullopt;
    data_.costs.shrink_to_fit();
    PruneTimeAxis(data_);
    Graph contracted(std::move(data_));
    assert(contracted.IsInNormalForm());
    return contracted;
  }

 private:
  void FoldFixedNodes() {
    std::vector<Wide> change(graph_.time_count() + 1);
    for (const NodeId old : members_.Of(Postsolve::kFixed)) {
      const Label label = postsolve_.labels(old)[0];
      data_.offset += graph_.costs(old)[label];
      for (const Arc& arc : graph_.arcs(old)) {
        if (arc.other > old &&
            postsolve_.leader(arc.other) == Postsolve::kFixed) {
          data_.offset += arc.Cost(label, postsolve_.labels(arc.other)[0]);
        }
      }
      for (const Segment& segment : graph_.segments(old)) {
        change[segment.begin] += graph_.usages(segment)[label];
        change[segment.end] -= graph_.usages(segment)[label];
      }
    }
    Wide usage = 0;
    for (int time = 0; time < graph_.time_count(); ++time) {
      usage += change[time];
      data_.capacities[time] -= usage;
    }
    budget_.Spend(30 * int64_t{graph_.node_count() + graph_.edge_count()});
  }

  // Sums the members' costs, and their edges to each other and to fixed nodes.
  void AddNode(NodeId node) {
    const int count = postsolve_.new_label_count(node);
    cells_.assign(count, 0);
    for (const NodeId old : members_.Of(node)) {
      const std::span<const Label> own = postsolve_.labels(old);
      for (int i = 0; i < count; ++i) {
        cells_[i] = AddCosts(cells_[i], graph_.costs(old)[own[i]]);
      }
      for (const Arc& arc : graph_.arcs(old)) {
        const bool fixed = postsolve_.leader(arc.other) == Postsolve::kFixed;
        if (!fixed &&
            (postsolve_.leader(arc.other) != node || arc.other < old)) {
          continue;
        }
        const std::span<const Label> other = postsolve_.labels(arc.other);
        for (int i = 0; i < count; ++i) {
          cells_[i] =
              AddCosts(cells_[i], arc.Cost(own[i], other[fixed ? 0 : i]));
        }
      }
      budget_.Spend(50 + int64_t{3} * count * (1 + graph_.degree(old)));
    }
    data_.AddNode(cells_);
  }

  // Sweeps over the members' segments, which may overlap.
  void AddSegments(NodeId node) {
    events_.clear();
    for (const NodeId old : members_.Of(node)) {
      for (const Segment& segment : graph_.segments(old)) {
        events_.emplace_back(segment.begin, 1, old, graph_.usages(segment));
        events_.emplace_back(segment.end, -1, old, graph_.usages(segment));
      }
    }
    std::ranges::sort(events_);
    const int count = postsolve_.new_label_count(node);
    cells_.assign(count, 0);
    int open = 0;
    int since = 0;
    for (const auto& [time, sign, old, usages] : events_) {
      if (open > 0 && time > since) data_.AddSegment(since, time, cells_);
      since = time;
      open += sign;
      if (open == 0) {
        std::ranges::fill(cells_, 0);
        continue;
      }
      const std::span<const Label> own = postsolve_.labels(old);
      for (int i = 0; i < count; ++i) {
        cells_[i] += sign > 0 ? usages[own[i]] : -usages[own[i]];
      }
    }
    budget_.Spend(std::ssize(events_) * (40 + 4 * count));
  }

  const Graph& graph_;
  const Postsolve& postsolve_;
  Budget& budget_;
  Members members_;
  GraphData data_;
  std::vector<Wide> cells_;
  // Time, sign, old node, its usages.
  std::vector<std::tuple<int, int, NodeId, const Wide*>> events_;
};

}  // namespace

std::optional<Graph> Contract(const Graph& graph, const Postsolve& postsolve,
                              Budget& budget, const ParallelFor& parallel) {
  return Contraction(graph, postsolve, budget).Run(parallel);
}

}  // namespace shardlens::solver
