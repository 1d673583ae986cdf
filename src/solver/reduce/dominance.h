// Dominance, or dead-end elimination (Goldstein, 1994): label b can go if some
// label a uses no more memory at any time, and is no dearer whatever the
// neighbours pick.

#ifndef SHARDLENS_SOLVER_REDUCE_DOMINANCE_H_
#define SHARDLENS_SOLVER_REDUCE_DOMINANCE_H_

#include "solver/graph/budget.h"
#include "solver/graph/domains.h"
#include "solver/graph/parallel_for.h"

namespace shardlens::solver {

// Keeps at least one optimal plan, though not every one. Finds most when each
// table has a zero in every row and column, as `Contract` leaves them.
void DropDominated(Domains& domains, Budget& budget,
                   const ParallelFor& parallel = {});

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_REDUCE_DOMINANCE_H_
