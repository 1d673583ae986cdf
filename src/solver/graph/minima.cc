#include "solver/graph/minima.h"

#include <algorithm>

namespace shardlens::solver {

Wide ExtractMinimum(std::span<Wide> costs) {
  const Wide least = std::ranges::min(costs);
  if (least == 0 || IsBanned(least)) return least;
  for (Wide& cost : costs) cost = AddCosts(cost, -least);
  return least;
}

bool ExtractMinima(std::span<Wide> cells, size_t rows, size_t columns,
                   std::vector<Wide>& moved) {
  moved.assign(rows + columns, kBanned);
  const std::span<Wide> least = std::span(moved).subspan(rows);
  bool left = false;
  for (size_t row = 0; row < rows; ++row) {
    const std::span<Wide> costs = cells.subspan(row * columns, columns);
    moved[row] = ExtractMinimum(costs);
    for (size_t i = 0; i < columns; ++i) {
      least[i] = std::min(least[i], costs[i]);
      left |= costs[i] != cells[i] || IsBanned(costs[i]);
    }
  }
  for (size_t column = 0; column < columns && left; ++column) {
    if (least[column] == 0 || IsBanned(least[column])) continue;
    for (size_t i = column; i < cells.size(); i += columns) {
      cells[i] = AddCosts(cells[i], -least[column]);
    }
  }
  if (std::ranges::all_of(moved, [](Wide cost) { return cost == 0; })) {
    moved = std::vector<Wide>();
  }
  return left;
}

void AddMinima(std::span<const Wide> moved, NodeId row_node, NodeId column_node,
               GraphData& data) {
  if (moved.empty()) return;
  auto next = moved.begin();
  for (const NodeId node : {row_node, column_node}) {
    for (int i = data.first_label[node]; i < data.first_label[node + 1]; ++i) {
      data.costs[i] = AddCosts(data.costs[i], *next++);
    }
  }
}

}  // namespace shardlens::solver
