// A whole run on a checked problem, but for explaining why it has no plan.

#ifndef SHARDLENS_SOLVER_RUN_SEARCH_H_
#define SHARDLENS_SOLVER_RUN_SEARCH_H_

#include "problem/checked_problem.h"
#include "shardlens/solve.h"
#include "solver/run/settings.h"
#include "solver/run/terminator.h"

namespace shardlens::solver {

// The rules are those of `checked`, not of `options`.
Result Search(const problem::CheckedProblem& checked, const Options& options,
              const Settings& settings, Terminator& terminator);

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_RUN_SEARCH_H_
