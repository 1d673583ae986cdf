// Threads for the reductions' loops.

#ifndef SHARDLENS_SOLVER_RUN_THREAD_HELPERS_H_
#define SHARDLENS_SOLVER_RUN_THREAD_HELPERS_H_

#include "solver/graph/helpers.h"
#include "solver/run/limits.h"

namespace shardlens {

// Within a loop only the clock stops them, so a work limit replays exactly.
// Running out of memory stops the run. `limits` must outlive the result.
Helpers ThreadHelpers(int threads, Limits& limits);

}  // namespace shardlens

#endif  // SHARDLENS_SOLVER_RUN_THREAD_HELPERS_H_
