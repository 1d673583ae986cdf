// One attempt at the problem: translate, reduce, split, search, lift.

#ifndef SHARDLENS_SOLVER_RUN_PIPELINE_H_
#define SHARDLENS_SOLVER_RUN_PIPELINE_H_

#include <cstdint>
#include <vector>

#include "solver/graph/translate.h"
#include "solver/options/options.h"
#include "solver/run/incumbent.h"
#include "solver/run/limits.h"

namespace shardlens {

// What all attempts of one run share.
struct Run {
  const Problem& problem;
  const Options& options;
  const Settings& settings;
  Limits& limits;
  Incumbent& incumbent;
  // A plan to begin from, valid or not.
  std::optional<Plan> hint;
  int64_t ticks = 0;
  std::vector<MemoryPrice> memory_prices = {};
};

enum class Verdict {
  // The incumbent is satisfied, or a limit was reached.
  kStopped,
  // No plan avoids the bans.
  kInfeasible,
  // The bans were the solver's own, and a better plan may have to break one.
  kBansInTheWay,
  // The graph is solved, but it was not the whole problem.
  kExhausted,
};

// Gives the incumbent what it finds.
Verdict Attempt(ForbiddenCosts forbidden, Run& run);

}  // namespace shardlens

#endif  // SHARDLENS_SOLVER_RUN_PIPELINE_H_
