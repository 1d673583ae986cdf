#include "solver/reduce/contract.h"

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "solver/reduce/edge_merger.h"
#include "solver/reduce/time_axis.h"

namespace shardlens {
namespace {

class Contraction {
 public:
  Contraction(const Graph& graph, const Lift& lift, Budget& budget)
      : graph_(graph),
        lift_(lift),
        budget_(budget),
        members_(lift.new_count()) {
    data_.offset = graph.offset();
    data_.capacities = graph.data().capacities;
    data_.times = graph.data().times;
    data_.overflow_cost = graph.overflow_cost();
  }

  std::optional<Graph> Run(const Helpers& helpers) && {
    FoldFixedNodes();
    for (int node = 0; node < lift_.new_count(); ++node) {
      if (budget_.stopped()) return std::nullopt;
      AddNode(node);
      AddSegments(node);
    }
    AddEdges(helpers);
    if (budget_.stopped()) return std::nullopt;
    for (int node = 0; node < lift_.new_count(); ++node) {
      const Wide least =
          ExtractMinimum(Costs(node), lift_.new_label_count(node), 1);
      if (!IsBanned(least)) data_.offset += least;
    }
    budget_.Spend(12 * std::ssize(data_.usages) + 50 * graph_.time_count());
    PruneTimeAxis(data_);
    return Graph(std::move(data_));
  }

 private:
  Wide* Costs(int node) { return &data_.costs[data_.first_label[node]]; }

  void FoldFixedNodes() {
    std::vector<Wide> change(graph_.time_count() + 1);
    for (int old = 0; old < graph_.node_count(); ++old) {
      if (lift_.leader(old) != Lift::kFixed) {
        members_[lift_.leader(old)].push_back(old);
        continue;
      }
      const int label = lift_.labels(old)[0];
      data_.offset += graph_.costs(old)[label];
      for (const Arc& arc : graph_.arcs(old)) {
        if (arc.other > old && lift_.leader(arc.other) == Lift::kFixed) {
          data_.offset += arc.Cost(label, lift_.labels(arc.other)[0]);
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
  void AddNode(int node) {
    const int count = lift_.new_label_count(node);
    cells_.assign(count, 0);
    for (const int old : members_[node]) {
      const std::span<const int> own = lift_.labels(old);
      for (int i = 0; i < count; ++i) {
        cells_[i] = AddCosts(cells_[i], graph_.costs(old)[own[i]]);
      }
      for (const Arc& arc : graph_.arcs(old)) {
        const bool fixed = lift_.leader(arc.other) == Lift::kFixed;
        if (!fixed && (lift_.leader(arc.other) != node || arc.other < old)) {
          continue;
        }
        const std::span<const int> other = lift_.labels(arc.other);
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
  void AddSegments(int node) {
    // Time, sign, old node, its usages.
    std::vector<std::tuple<int, int, int, const Wide*>> events;
    for (const int old : members_[node]) {
      for (const Segment& segment : graph_.segments(old)) {
        events.emplace_back(segment.begin, 1, old, graph_.usages(segment));
        events.emplace_back(segment.end, -1, old, graph_.usages(segment));
      }
    }
    std::ranges::sort(events);
    const int count = lift_.new_label_count(node);
    cells_.assign(count, 0);
    int open = 0;
    int since = 0;
    for (const auto& [time, sign, old, usages] : events) {
      if (open > 0 && time > since) data_.AddSegment(since, time, cells_);
      since = time;
      open += sign;
      const std::span<const int> own = lift_.labels(old);
      for (int i = 0; i < count; ++i) cells_[i] += sign * usages[own[i]];
    }
    budget_.Spend(std::ssize(events) * (40 + 4 * count));
  }

  void AddEdges(const Helpers& helpers) {
    TablePool pool;
    std::vector<EdgeMerger> mergers(Helpers::kChunks,
                                    EdgeMerger(graph_, lift_, pool));
    helpers.ForEach(
        lift_.new_count(), budget_, [&](int chunk, int node, Budget& meter) {
          mergers[chunk].AddEdgesToLaterNodes(node, members_[node], meter);
        });
    for (const EdgeMerger& merger : mergers) merger.AddTo(data_);
  }

  const Graph& graph_;
  const Lift& lift_;
  Budget& budget_;
  std::vector<std::vector<int>> members_;
  GraphData data_;
  std::vector<Wide> cells_;
};

}  // namespace

std::optional<Graph> Contract(const Graph& graph, const Lift& lift,
                              Budget& budget, const Helpers& helpers) {
  return Contraction(graph, lift, budget).Run(helpers);
}

}  // namespace shardlens
