// Tells the user why a problem has no valid plan.

#ifndef SHARDLENS_SOLVER_EXPLAIN_INFEASIBILITY_H_
#define SHARDLENS_SOLVER_EXPLAIN_INFEASIBILITY_H_

#include <functional>
#include <string>

#include "problem/checked_problem.h"
#include "shardlens/solve.h"

namespace shardlens::solver {

struct ExplainTools {
  // Searches for any valid plan, without explaining a failure. `kUnknown` if
  // the budget ends first. May be empty.
  std::function<SolveStatus(const problem::CheckedProblem&)> decide;
  // Whether the caller's budget has run out. May be empty.
  std::function<bool()> should_stop;
};

// `checked` must be infeasible. Names a set of its rules and bans that leave no
// plan, from which none can be dropped unless the budget ran out.
std::string ExplainInfeasibility(const problem::CheckedProblem& checked,
                                 const ExplainTools& tools = {});

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_EXPLAIN_INFEASIBILITY_H_
