#include "solver/reduce/edge_merger.h"

#include <algorithm>

namespace shardlens {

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
  const std::span<const int> columns = lift_.labels(crossing.arc->other);
  Wide* cell = cells_.data();
  for (const int row : lift_.labels(crossing.old_node)) {
    for (const int column : columns) {
      *cell = AddCosts(*cell, crossing.arc->Cost(row, column));
      ++cell;
    }
  }
}

void EdgeMerger::AddEdge(int node, int other) {
  const int rows = lift_.new_label_count(node);
  const int columns = lift_.new_label_count(other);
  for (int row = 0; row < rows; ++row) {
    const Wide cost =
        ExtractMinimum(&cells_[int64_t{row} * columns], columns, 1);
    if (cost != 0) moved_.push_back({node, row, cost});
  }
  for (int column = 0; column < columns; ++column) {
    const Wide cost = ExtractMinimum(&cells_[column], rows, columns);
    if (cost != 0) moved_.push_back({other, column, cost});
  }
  if (std::ranges::any_of(cells_, [](Wide cell) { return cell != 0; })) {
    edges_.push_back({node, other, pool_.Intern(rows, columns, cells_)});
  }
}

void EdgeMerger::AddEdgesToLaterNodes(int node, std::span<const int> members,
                                      Budget& budget) {
  crossings_.clear();
  for (const int old : members) {
    for (const Arc& arc : graph_.arcs(old)) {
      const int other = lift_.leader(arc.other);
      if (other > node) crossings_.push_back({other, old, &arc});
    }
  }
  std::ranges::sort(crossings_, {}, &Crossing::new_other);
  for (auto next = crossings_.begin();
       next != crossings_.end() && !budget.stopped();) {
    const int other = next->new_other;
    cells_.assign(static_cast<size_t>(lift_.new_label_count(node)) *
                      lift_.new_label_count(other),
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

}  // namespace shardlens
