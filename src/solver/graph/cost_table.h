// An edge's costs: exact, and as padded float rows for steering the search.

#ifndef SHARDLENS_SOLVER_GRAPH_COST_TABLE_H_
#define SHARDLENS_SOLVER_GRAPH_COST_TABLE_H_

#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "base/hash_map.h"
#include "solver/graph/lanes.h"
#include "solver/graph/wide.h"

namespace shardlens::solver {

inline float ToSteering(Wide cost) {
  return IsBanned(cost) ? kHuge : static_cast<float>(ToDouble(cost));
}

struct CostTable {
  CostTable(int row_count, int column_count, std::span<const Wide> row_major);

  int rows;
  int columns;
  bool has_ban = false;
  std::vector<Wide> cells;
  // `rows` rows of `Padded(columns)` floats, and the transpose. Padding is 0.
  Floats by_row;
  Floats by_column;
};

using CostTablePtr = std::shared_ptr<const CostTable>;

// Makes equal tables one: models repeat their layers, so few are distinct.
// Safe to share between threads.
class TablePool {
 public:
  CostTablePtr Intern(int rows, int columns, std::span<const Wide> cells);

 private:
  std::mutex mutex_;
  base::HashMap<uint64_t, std::vector<CostTablePtr>> by_hash_;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_GRAPH_COST_TABLE_H_
