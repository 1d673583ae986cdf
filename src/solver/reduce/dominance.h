// Dominance, or dead-end elimination (Goldstein, 1994): label b can go if some
// label a uses no more memory at any time, and is no dearer whatever the
// neighbours pick.

#ifndef SHARDLENS_SOLVER_REDUCE_DOMINANCE_H_
#define SHARDLENS_SOLVER_REDUCE_DOMINANCE_H_

#include "solver/graph/budget.h"
#include "solver/graph/domains.h"
#include "solver/graph/fingerprint.h"
#include "solver/graph/parallel_for.h"

namespace shardlens::solver {

// Examines one node of each look, and remembers the looks that had nothing to
// lose, so that the next round skips what has not changed.
class Dominance {
 public:
  // Keeps at least one optimal plan, though not every one. The graph must be
  // in the normal form of `Contract`. Takes time linear in its distinct cells.
  // Drops nothing if there is too little to repay another contraction.
  void Drop(Domains& domains, Budget& budget, const ParallelFor& parallel = {});

 private:
  FingerprintIndex settled_;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_REDUCE_DOMINANCE_H_
