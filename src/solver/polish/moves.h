// The polisher's moves. A new one is a file and a row of this table.

#ifndef SHARDLENS_SOLVER_POLISH_MOVES_H_
#define SHARDLENS_SOLVER_POLISH_MOVES_H_

#include <array>
#include <memory>
#include <string_view>

#include "solver/graph/techniques.h"
#include "solver/polish/exchange.h"
#include "solver/polish/fine_tune.h"
#include "solver/polish/greedy.h"
#include "solver/polish/restructure.h"

namespace shardlens::solver {

struct MoveRow {
  // Also that of its switch.
  std::string_view name;
  double (*share)(const Graph& graph);
  std::unique_ptr<Move> (*make)(const Workspace& workspace);
};

template <typename Kind>
constexpr MoveRow RowOf(std::string_view name) {
  return {name, Kind::Share,
          [](const Workspace& workspace) -> std::unique_ptr<Move> {
            return std::make_unique<Kind>(workspace);
          }};
}

inline constexpr std::array kMoves = {
    RowOf<Greedy>("greedy"),
    RowOf<FineTune>("fine-tune"),
    RowOf<Restructure>("restructure"),
    RowOf<Exchange>("exchange"),
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_POLISH_MOVES_H_
