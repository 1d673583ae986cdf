// Threads for the reductions' loops.

#ifndef SHARDLENS_SOLVER_RUN_THREADED_FOR_H_
#define SHARDLENS_SOLVER_RUN_THREADED_FOR_H_

#include "solver/graph/parallel_for.h"
#include "solver/run/terminator.h"

namespace shardlens::solver {

// Within a loop only the clock stops them, so a work limit replays exactly.
// Running out of memory stops the run. `terminator` must outlive the result.
ParallelFor ThreadedFor(int threads, Terminator& terminator);

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_RUN_THREADED_FOR_H_
