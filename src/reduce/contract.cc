#include "reduce/contract.h"

#include <algorithm>
#include <span>
#include <tuple>
#include <utility>
#include <vector>

#include "reduce/time_axis.h"

namespace shardlens {
namespace {

// Subtracts the least of `count` cells, `step` apart, and returns it.
Wide ExtractMinimum(Wide* cells, int count, int64_t step) {
  Wide least = kBanned;
  for (int i = 0; i < count; ++i) least = std::min(least, cells[i * step]);
  if (least == 0 || IsBanned(least)) return least;
  for (int i = 0; i < count; ++i) {
    cells[i * step] = AddCosts(cells[i * step], -least);
  }
  return least;
}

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

  std::optional<Graph> Run() && {
    FoldFixedNodes();
    for (int node = 0; node < lift_.new_count(); ++node) {
      if (budget_.stopped()) return std::nullopt;
      AddNode(node);
      AddSegments(node);
    }
    for (int node = 0; node < lift_.new_count(); ++node) {
      if (budget_.stopped()) return std::nullopt;
      AddEdgesToLaterNodes(node);
    }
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
  // An old edge between two different new nodes.
  struct Crossing {
    int new_other;
    int old_node;
    const Arc* arc;
  };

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

  void AddEdgesToLaterNodes(int node) {
    crossings_.clear();
    for (const int old : members_[node]) {
      for (const Arc& arc : graph_.arcs(old)) {
        const int other = lift_.leader(arc.other);
        if (other > node) crossings_.push_back({other, old, &arc});
      }
    }
    std::ranges::sort(crossings_, {}, &Crossing::new_other);
    for (auto next = crossings_.begin(); next != crossings_.end();) {
      const int other = next->new_other;
      cells_.assign(static_cast<size_t>(lift_.new_label_count(node)) *
                        lift_.new_label_count(other),
                    0);
      for (; next != crossings_.end() && next->new_other == other; ++next) {
        AddToCells(*next);
      }
      AddEdge(node, other);
    }
  }

  void AddToCells(const Crossing& crossing) {
    const std::span<const int> columns = lift_.labels(crossing.arc->other);
    Wide* cell = cells_.data();
    for (const int row : lift_.labels(crossing.old_node)) {
      for (const int column : columns) {
        *cell = AddCosts(*cell, crossing.arc->Cost(row, column));
        ++cell;
      }
    }
    budget_.Spend(30 + 2 * std::ssize(cells_));
  }

  // Moves what depends on one node alone into that node. A table that is a
  // sum of two node costs leaves nothing behind, and so needs no edge.
  void AddEdge(int node, int other) {
    const int rows = lift_.new_label_count(node);
    const int columns = lift_.new_label_count(other);
    for (int64_t row = 0; row < rows; ++row) {
      Wide& cost = Costs(node)[row];
      cost = AddCosts(cost, ExtractMinimum(&cells_[row * columns], columns, 1));
    }
    for (int column = 0; column < columns; ++column) {
      Wide& cost = Costs(other)[column];
      cost = AddCosts(cost, ExtractMinimum(&cells_[column], rows, columns));
    }
    budget_.Spend(150 + 7 * std::ssize(cells_));
    if (std::ranges::any_of(cells_, [](Wide cell) { return cell != 0; })) {
      data_.edges.push_back({node, other, pool_.Intern(rows, columns, cells_)});
    }
  }

  const Graph& graph_;
  const Lift& lift_;
  Budget& budget_;
  std::vector<std::vector<int>> members_;
  GraphData data_;
  TablePool pool_;
  std::vector<Wide> cells_;
  std::vector<Crossing> crossings_;
};

}  // namespace

std::optional<Graph> Contract(const Graph& graph, const Lift& lift,
                              Budget& budget) {
  return Contraction(graph, lift, budget).Run();
}

}  // namespace shardlens
