// The worker threads.
//
// Under a work limit a run must replay exactly, so the workers meet at fixed
// tick counts, and what they found is posted only there, in worker order.
// Without one they post at once and never wait.

#ifndef SHARDLENS_SOLVER_RUN_CREW_H_
#define SHARDLENS_SOLVER_RUN_CREW_H_

#include <cstdint>
#include <functional>

#include "solver/graph/techniques.h"
#include "solver/run/board.h"
#include "solver/run/limits.h"

namespace shardlens {

struct CrewOrders {
  int threads = 1;
  uint64_t seed = 0;
  Techniques techniques;
  // The ticks that the run spent before this search.
  int64_t ticks_before = 0;
  // Called after the board may have changed, never by two threads at once,
  // with all the ticks of the run. Returns whether to end this search.
  std::function<bool(int64_t)> review;
};

// Searches the board's parts until all are closed, `review` says so, or a limit
// is reached. Running out of memory is such a limit. Returns the ticks spent.
int64_t RunCrew(const CrewOrders& orders, Board& board, Limits& limits);

}  // namespace shardlens

#endif  // SHARDLENS_SOLVER_RUN_CREW_H_
