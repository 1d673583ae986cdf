#include "solver/reduce/edge_merger.h"

#include <algorithm>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"
#include "base/hash_map.h"
#include "solver/graph/minima.h"

namespace shardlens::solver {
namespace {

// An old edge between two different new nodes, seen from the one that will
// have the rows.
struct Crossing {
  NodeId new_other;
  NodeId old_node;
  const Arc* arc;
};

// What some crossings add up to.
struct EdgeSum {
  size_t first_crossing;
  size_t crossing_count;
  // Null if nothing is left.
  CostTablePtr table = nullptr;
  // What moved into each row's label and then each column's; empty if nothing.
  std::vector<Wide> moved = {};
};

class EdgeMerger {
 public:
  EdgeMerger(const Graph& graph, const Postsolve& postsolve)
      : graph_(graph),
        postsolve_(postsolve),
        list_of_(graph.node_count(), kUnnumbered) {}

  // Notes the new edges from `node` to later nodes, and the sums they need.
  void ListEdges(NodeId node, std::span<const NodeId> members, Budget& budget) {
    around_.clear();
    for (const NodeId old : members) {
      for (const Arc& arc : graph_.arcs(old)) {
        const NodeId other = postsolve_.leader(arc.other);
        if (other > node) around_.push_back({other, old, &arc});
      }
    }
    std::ranges::sort(around_, {}, [](const Crossing& crossing) {
      return std::tuple(crossing.new_other, crossing.old_node, crossing.arc);
    });
    for (auto next = around_.begin(); next != around_.end();) {
      const auto first = next;
      const NodeId other = first->new_other;
      while (next != around_.end() && next->new_other == other) ++next;
      const std::span<Crossing> crossings(first, next);
      if (first->arc->transposed()) {
        for (Crossing& crossing : crossings) {
          crossing = {node, crossing.arc->other,
                      &graph_.reverse(*crossing.arc)};
        }
        edges_.push_back({other, node, FindSum(crossings)});
      } else {
        edges_.push_back({node, other, FindSum(crossings)});
      }
    }
    budget.Spend(30 * std::ssize(members) + 120 * std::ssize(around_));
  }

  void ComputeSums(Budget& budget, const ParallelFor& parallel) {
    std::vector<std::vector<Wide>> scratch(ParallelFor::kChunks);
    parallel.ForEach(static_cast<int>(sums_.size()), budget,
                     [&](int chunk, int sum, Budget& meter) {
                       Compute(sums_[sum], scratch[chunk], meter);
                     });
    TablePool pool;
    for (EdgeSum& sum : sums_) {
      if (sum.table) sum.table = pool.Intern(std::move(sum.table));
    }
    budget.Spend(150 * std::ssize(sums_));
  }

  void AddTo(GraphData& data, Budget& budget) const {
    data.edges.reserve(edges_.size());
    for (const auto& [row_node, column_node, index] : edges_) {
      const EdgeSum& sum = sums_[index];
      if (sum.table) data.edges.push_back({row_node, column_node, sum.table});
      budget.Spend(60 + 2 * std::ssize(sum.moved));
      AddMinima(sum.moved, row_node, column_node, data);
    }
  }

 private:
  struct NewEdge {
    NodeId row_node;
    NodeId column_node;
    int sum;
  };
  // Per crossing: its table as seen from the rows, and both lists of labels.
  using Recipe = absl::InlinedVector<std::tuple<const float*, int, int>, 2>;

  static constexpr int kUnnumbered = -1;
  static constexpr int kAllLabels = 0;

  // Old nodes with the same number have the same list of labels, or else both
  // keep all theirs, in order.
  int ListNumber(NodeId old) {
    int& number = list_of_[old];
    if (number != kUnnumbered) return number;
    const std::span<const Label> labels = postsolve_.labels(old);
    int kept = 0;
    while (kept < std::ssize(labels) && labels[kept] == kept) ++kept;
    if (kept == std::ssize(labels) && kept == graph_.label_count(old)) {
      return number = kAllLabels;
    }
    const int next = static_cast<int>(lists_.size()) + 1;
    return number = lists_.try_emplace({labels.data(), labels.size()}, next)
                        .first->second;
  }

  int FindSum(std::span<const Crossing> crossings) {
    recipe_.clear();
    for (const auto& [new_other, old, arc] : crossings) {
      recipe_.emplace_back(arc->rows, ListNumber(old), ListNumber(arc->other));
    }
    const auto [entry, is_new] =
        sum_of_.try_emplace(recipe_, static_cast<int>(sums_.size()));
    if (is_new) {
      sums_.push_back({crossings_.size(), crossings.size()});
      crossings_.insert(crossings_.end(), crossings.begin(), crossings.end());
    }
    return entry->second;
  }

  void Compute(EdgeSum& sum, std::vector<Wide>& cells, Budget& budget) const {
    const std::span<const Crossing> crossings =
        std::span(crossings_).subspan(sum.first_crossing, sum.crossing_count);
    const auto& [new_other, old, arc] = crossings.front();
    if (crossings.size() == 1 && arc->table->is_normal &&
        list_of_[old] == kAllLabels && list_of_[arc->other] == kAllLabels) {
      sum.table = arc->table->shared_from_this();
      return;
    }
    const size_t rows = postsolve_.labels(old).size();
    const size_t columns = postsolve_.labels(arc->other).size();
    cells.assign(rows * columns, 0);
    for (const Crossing& crossing : crossings) {
      if (budget.stopped()) return;
      AddToCells(crossing, cells.data());
      budget.Spend(30 + 2 * std::ssize(cells));
    }
    if (ExtractMinima(cells, rows, columns, sum.moved)) {
      sum.table = std::make_shared<CostTable>(rows, columns, cells);
    }
    budget.Spend(400 + 8 * std::ssize(cells));
  }

  void AddToCells(const Crossing& crossing, Wide* cell) const {
    const Arc arc = *crossing.arc;
    const std::span<const Label> columns = postsolve_.labels(arc.other);
    for (const Label row : postsolve_.labels(crossing.old_node)) {
      for (const Label column : columns) {
        *cell = AddCosts(*cell, arc.Cost(row, column));
        ++cell;
      }
    }
  }

  const Graph& graph_;
  const Postsolve& postsolve_;
  std::vector<int> list_of_;
  base::HashMap<absl::Span<const Label>, int> lists_;
  base::HashMap<Recipe, int> sum_of_;
  std::vector<EdgeSum> sums_;
  std::vector<Crossing> crossings_;
  std::vector<NewEdge> edges_;

  std::vector<Crossing> around_;
  Recipe recipe_;
};

}  // namespace

void MergeEdges(const Graph& graph, const Postsolve& postsolve,
                const Members& members, GraphData& data, Budget& budget,
                const ParallelFor& parallel) {
  EdgeMerger merger(graph, postsolve);
  for (NodeId node{0}; node < postsolve.new_count(); ++node) {
    if (budget.stopped()) return;
    merger.ListEdges(node, members.Of(node), budget);
  }
  merger.ComputeSums(budget, parallel);
  if (!budget.stopped()) merger.AddTo(data, budget);
}

}  // namespace shardlens::solver
