// The small functions that describe a result.

#include <algorithm>
#include <cmath>
#include <vector>

#include "shardlens/solve.h"
#include "solver/graph/techniques.h"
#include "solver/polish/moves.h"

namespace shardlens {

double RelativeGap(Total cost, Total lower_bound) {
  return static_cast<double>(cost - lower_bound) /
         std::max(1.0, std::abs(static_cast<double>(cost)));
}

std::span<const std::string_view> TechniqueNames() {
  static const std::vector<std::string_view> kNames = [] {
    std::vector names(solver::kTechniqueNames.begin(),
                      solver::kTechniqueNames.end());
    for (const solver::MoveRow& move : solver::kMoves) {
      if (std::ranges::count(names, move.name) == 0) names.push_back(move.name);
    }
    return names;
  }();
  return kNames;
}

std::string_view Name(SolveStatus status) {
  switch (status) {
    case SolveStatus::kOptimal:
      return "optimal";
    case SolveStatus::kFeasible:
      return "feasible";
    case SolveStatus::kInfeasible:
      return "infeasible";
    case SolveStatus::kUnknown:
      break;
  }
  return "unknown";
}

std::string_view Name(StopReason reason) {
  switch (reason) {
    case StopReason::kOptimal:
      return "optimal";
    case StopReason::kInfeasible:
      return "infeasible";
    case StopReason::kGap:
      return "gap";
    case StopReason::kTimeLimit:
      return "time_limit";
    case StopReason::kWorkLimit:
      return "work_limit";
    case StopReason::kInterrupted:
      return "interrupted";
    case StopReason::kOutOfMemory:
      return "out_of_memory";
    case StopReason::kStall:
      return "stall";
    case StopReason::kExhausted:
      break;
  }
  return "exhausted";
}

}  // namespace shardlens
