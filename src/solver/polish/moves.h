// The polisher's moves. A new one is a file and a row of this table.

#ifndef SHARDLENS_SOLVER_POLISH_MOVES_H_
#define SHARDLENS_SOLVER_POLISH_MOVES_H_

#include <array>
#include <memory>
#include <string_view>

#include "solver/graph/techniques.h"
#include "solver/polish/exchange.h"
#include "solver/polish/fine_tune.h"
#include "solver/polish/restructure.h"

namespace shardlens::solver {

struct MoveRow {
  // Also that of its switch.
  std::string_view name;
  // Of the work, while no move gains.
  double share;
  bool needs_time_points;
  std::unique_ptr<Move> (*make)(const Workspace& workspace);
};

template <typename Kind>
std::unique_ptr<Move> MakeMove(const Workspace& workspace) {
  return std::make_unique<Kind>(workspace);
}

inline constexpr auto kMoves = std::to_array<MoveRow>({
    {"fine-tune", 0.15, false, MakeMove<FineTune>},
    {"restructure", 1, false, MakeMove<Restructure>},
    {"exchange", 0.6, true, MakeMove<Exchange>},
});

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_POLISH_MOVES_H_
