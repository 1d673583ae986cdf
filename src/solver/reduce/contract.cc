#include "solver/reduce/contract.h"

#include <algorithm>
#include <cassert>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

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
        members_(postsolve.new_count()) {
    data_.offset = graph.offset();
    data_.capacities = graph.data().capacities;
    data_.times = graph.data().times;
    data_.overflow_cost = graph.overflow_cost();
  }

  std::optional<Graph> Run(const ParallelFor& parallel) && {
    FoldFixedNodes();
    for (NodeId node{0}; node < postsolve_.new_count(); ++node) {
      if (budget_.stopped()) return std::nullopt;
      AddNode(node);
      AddSegments(node);
    }
    AddEdges(parallel);
    if (budget_.stopped()) return std::nullopt;
    for (NodeId node{0}; node < postsolve_.new_count(); ++node) {
      const Wide least =
          ExtractMinimum(Costs(node), postsolve_.new_label_count(node), 1);
      if (!IsBanned(least)) data_.offset += least;
    }
    budget_.Spend(12 * std::ssize(data_.usages) + 50 * graph_.time_count());
    PruneTimeAxis(data_);
    Graph contracted(std::move(data_));
    assert(contracted.IsInNormalForm());
    return contracted;
  }

 private:
  Wide* Costs(NodeId node) { return &data_.costs[data_.first_label[node]]; }

  void FoldFixedNodes() {
    std::vector<Wide> change(graph_.time_count() + 1);
    for (const NodeId old : graph_.nodes()) {
      if (postsolve_.leader(old) != Postsolve::kFixed) {
        members_[postsolve_.leader(old)].push_back(old);
        continue;
      }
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
    for (const NodeId old : members_[node]) {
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
    // Time, sign, old node, its usages.
    std::vector<std::tuple<int, int, NodeId, const Wide*>> events;
    for (const NodeId old : members_[node]) {
      for (const Segment& segment : graph_.segments(old)) {
        events.emplace_back(segment.begin, 1, old, graph_.usages(segment));
        events.emplace_back(segment.end, -1, old, graph_.usages(segment));
      }
    }
    std::ranges::sort(events);
    const int count = postsolve_.new_label_count(node);
    cells_.assign(count, 0);
    int open = 0;
    int since = 0;
    for (const auto& [time, sign, old, usages] : events) {
      if (open > 0 && time > since) data_.AddSegment(since, time, cells_);
      since = time;
      open += sign;
      const std::span<const Label> own = postsolve_.labels(old);
      for (int i = 0; i < count; ++i) cells_[i] += sign * usages[own[i]];
    }
    budget_.Spend(std::ssize(events) * (40 + 4 * count));
  }

  void AddEdges(const ParallelFor& parallel) {
    TablePool pool;
    std::vector<EdgeMerger> mergers(ParallelFor::kChunks,
                                    EdgeMerger(graph_, postsolve_, pool));
    parallel.ForEach(postsolve_.new_count(), budget_,
                     [&](int chunk, int item, Budget& meter) {
                       const NodeId node(item);
                       mergers[chunk].AddEdgesToLaterNodes(node, members_[node],
                                                           meter);
                     });
    for (const EdgeMerger& merger : mergers) merger.AddTo(data_);
  }

  const Graph& graph_;
  const Postsolve& postsolve_;
  Budget& budget_;
  std::vector<std::vector<NodeId>> members_;
  GraphData data_;
  std::vector<Wide> cells_;
};

}  // namespace

std::optional<Graph> Contract(const Graph& graph, const Postsolve& postsolve,
                              Budget& budget, const ParallelFor& parallel) {
  return Contraction(graph, postsolve, budget).Run(parallel);
}

}  // namespace shardlens::solver
