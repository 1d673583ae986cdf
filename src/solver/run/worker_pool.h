// The worker threads, and how each shares its work among the parts.

#ifndef SHARDLENS_SOLVER_RUN_WORKER_POOL_H_
#define SHARDLENS_SOLVER_RUN_WORKER_POOL_H_

#include <cstdint>

#include "solver/graph/techniques.h"
#include "solver/run/incumbent.h"
#include "solver/run/terminator.h"

namespace shardlens::solver {

struct PoolOptions {
  int threads = 1;
  uint64_t seed = 0;
  Techniques techniques;
  // The ticks that the run spent before this search.
  int64_t ticks_before = 0;
  // Whether the bans are the solver's own, to be given up if they leave no
  // plan.
  bool may_lift_bans = false;
};

// Searches the incumbent's open decomposition until all parts are closed or the
// terminator says so. Running out of memory stops the run. Returns the ticks
// spent.
int64_t RunWorkers(const PoolOptions& options, Incumbent& incumbent,
                   Terminator& terminator);

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_RUN_WORKER_POOL_H_
