// The checks behind `CheckedProblem::Make`, which is what other layers call.

#ifndef SHARDLENS_PROBLEM_RULES_H_
#define SHARDLENS_PROBLEM_RULES_H_

#include <optional>

#include "absl/status/statusor.h"
#include "shardlens/problem.h"
#include "shardlens/rules.h"

namespace shardlens::problem {

// Checks `rules` against `problem`, and returns the usage limit in force.
// Rules that contradict each other pass: they make the problem infeasible.
// An overbudget cost passes only if no plan's charge can exceed 2^120.
absl::StatusOr<std::optional<Total>> CheckRules(const Problem& problem,
                                                const Rules& rules);

}  // namespace shardlens::problem

#endif  // SHARDLENS_PROBLEM_RULES_H_
