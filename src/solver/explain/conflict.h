// Narrows an infeasible problem down to an irreducible infeasible subset, by a
// deletion filter that drops premises in blocks (Chinneck, "Feasibility and
// Infeasibility in Optimization", 2008, section 6.1).

#ifndef SHARDLENS_SOLVER_EXPLAIN_CONFLICT_H_
#define SHARDLENS_SOLVER_EXPLAIN_CONFLICT_H_

#include <vector>

#include "problem/checked_problem.h"
#include "solver/explain/infeasibility.h"
#include "solver/explain/premise.h"

namespace shardlens::solver {

struct Conflict {
  // No plan meets them all.
  Premises premises;
  // Whether each was shown to be needed before the budget ran out.
  bool irreducible = true;
};

// No plan may meet `all`. Where a pin or forbid conflicts with bans or the
// limit, it is named only if it is needed even with every ban and the whole
// limit.
Conflict FindConflict(const problem::CheckedProblem& checked,
                      const std::vector<Premise>& all,
                      const ExplainTools& tools);

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_EXPLAIN_CONFLICT_H_
