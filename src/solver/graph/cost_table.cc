#include "solver/graph/cost_table.h"

#include <algorithm>
#include <string_view>

#include "absl/hash/hash.h"

namespace shardlens::solver {

CostTable::CostTable(int row_count, int column_count,
                     std::span<const Wide> row_major)
    : rows(row_count),
      columns(column_count),
      cells(row_major.begin(), row_major.end()),
      by_row(static_cast<size_t>(rows) * Padded(columns)),
      by_column(static_cast<size_t>(columns) * Padded(rows)) {
  for (size_t row = 0; row < rows; ++row) {
    for (size_t column = 0; column < columns; ++column) {
      const Wide cost = cells[row * columns + column];
      has_ban |= IsBanned(cost);
      by_row[row * Padded(columns) + column] =
          by_column[column * Padded(rows) + row] = ToSteering(cost);
    }
  }
}

CostTablePtr TablePool::Intern(int rows, int columns,
                               std::span<const Wide> cells) {
  const std::string_view bytes(reinterpret_cast<const char*>(cells.data()),
                               cells.size_bytes());
  const uint64_t hash = absl::HashOf(rows, bytes);
  const std::scoped_lock lock(mutex_);
  std::vector<CostTablePtr>& bucket = by_hash_[hash];
  for (const CostTablePtr& table : bucket) {
    if (table->rows == rows && std::ranges::equal(table->cells, cells)) {
      return table;
    }
  }
  return bucket.emplace_back(std::make_shared<CostTable>(rows, columns, cells));
}

}  // namespace shardlens::solver
