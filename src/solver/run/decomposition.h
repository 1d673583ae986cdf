// The problem as it is searched: translated, reduced and split.

#ifndef SHARDLENS_SOLVER_RUN_DECOMPOSITION_H_
#define SHARDLENS_SOLVER_RUN_DECOMPOSITION_H_

#include <optional>
#include <vector>

#include "solver/reduce/reduce.h"
#include "solver/reduce/split.h"

namespace shardlens::solver {

struct Decomposition {
  Reduced reduced;
  std::vector<Part> parts;
  // A lower bound on the plans that the solver's own bans rule out, if any.
  std::optional<Wide> ban_floor;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_RUN_DECOMPOSITION_H_
