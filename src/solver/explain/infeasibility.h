// Tells the user why a problem has no valid plan.

#ifndef SHARDLENS_SOLVER_EXPLAIN_INFEASIBILITY_H_
#define SHARDLENS_SOLVER_EXPLAIN_INFEASIBILITY_H_

#include <optional>
#include <string>

#include "shardlens/problem.h"
#include "shardlens/rules.h"

namespace shardlens {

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
