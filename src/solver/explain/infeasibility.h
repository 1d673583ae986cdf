// Tells the user why a problem has no valid plan.

#ifndef SHARDLENS_SOLVER_EXPLAIN_INFEASIBILITY_H_
#define SHARDLENS_SOLVER_EXPLAIN_INFEASIBILITY_H_

#include <functional>
#include <optional>
#include <string>

#include "problem/checked_problem.h"
#include "shardlens/problem.h"
#include "shardlens/rules.h"
#include "shardlens/solve.h"

namespace shardlens {
namespace solver {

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

}  // namespace solver

// For a node whose strategies the rules all exclude.
std::string ExplainNoStrategy(const Problem& problem, const Rules& rules,
                              int node);

// `smallest` has the smallest strategy that each node may take. Names the time
// at which it overflows most, the heaviest nodes there, and the rules that
// keep nodes from smaller strategies. Empty if it fits, or the limit is soft.
std::string ExplainOverflow(const Problem& problem, const Rules& rules,
                            const Plan& smallest, std::optional<Total> limit);

// For a problem that the solver has proven infeasible under `Rules::strict`.
std::string ExplainBans(const Problem& problem, const Rules& rules,
                        std::optional<Total> limit);

}  // namespace shardlens

#endif  // SHARDLENS_SOLVER_EXPLAIN_INFEASIBILITY_H_
