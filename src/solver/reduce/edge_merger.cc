#include "solver/reduce/edge_merger.h"

#include <algorithm>

namespace shardlens::solver {

Wide ExtractMinimum(Wide* cells, int count, int64_t step) {
  Wide least = kBanned;
  for (int i = 0; i < count; ++i) least = std::min(least, cells[i * step]);
  if (least == 0 || IsBanned(least)) return least;
  for (int i = 0; i < count; ++i) {
    cells[i * step] = AddCosts(cells[i * step], -least);
  }
  return least;
}

void EdgeMerger::AddToCells(const Crossing& crossing) {
  const std::span<const Label> columns = postsolve_.labels(crossing.arc->other);
  Wide* cell = cells_.data();
  for (const Label row : postsolve_.labels(crossing.old_node)) {
    for (const Label column : columns) {
      *cell = AddCosts(*cell, crossing.arc->Cost(row, column));
      ++cell;
    }
  }
}

void EdgeMerger::AddEdge(NodeId node, NodeId other) {
  const int rows = postsolve_.new_label_count(node);
  const int columns = postsolve_.new_label_count(other);
  for (Label row{0}; row < rows; ++row) {
    const Wide cost =
        ExtractMinimum(&cells_[int64_t{row} * columns], columns, 1);
    if (cost != 0) moved_.push_back({node, row, cost});
  }
  for (Label column{0}; column < columns; ++column) {
    const Wide cost = ExtractMinimum(&cells_[column], rows, columns);
    if (cost != 0) moved_.push_back({other, column, cost});
  }
  if (std::ranges::any_of(cells_, [](Wide cell) { return cell != 0; })) {
    edges_.push_back({node, other, pool_.Intern(rows, columns, cells_)});
  }
}

void EdgeMerger::AddEdgesToLaterNodes(NodeId node,
                                      std::span<const NodeId> members,
                                      Budget& budget) {
  crossings_.clear();
  for (const NodeId old : members) {
    for (const Arc& arc : graph_.arcs(old)) {
      const NodeId other = postsolve_.leader(arc.other);
      if (other > node) crossings_.push_back({other, old, &arc});
    }
  }
  std::ranges::sort(crossings_, {}, &Crossing::new_other);
  for (auto next = crossings_.begin();
       next != crossings_.end() && !budget.stopped();) {
    const NodeId other = next->new_other;
    cells_.assign(static_cast<size_t>(postsolve_.new_label_count(node)) *
                      postsolve_.new_label_count(other),
                  0);
    for (; next != crossings_.end() && next->new_other == other; ++next) {
      AddToCells(*next);
      budget.Spend(30 + 3 * std::ssize(cells_));
    }
    AddEdge(node, other);
    budget.Spend(150 + 10 * std::ssize(cells_));
  }
}

void EdgeMerger::AddTo(GraphData& data) const {
  data.edges.insert(data.edges.end(), edges_.begin(), edges_.end());
  for (const Moved& moved : moved_) {
    Wide& cost = data.costs[data.first_label[moved.node] + moved.label];
    cost = AddCosts(cost, moved.cost);
  }
}

}  // namespace shardlens::solver
