// Some premises as a problem of their own, for the solver to decide.

#ifndef SHARDLENS_SOLVER_EXPLAIN_PREMISE_PROBLEM_H_
#define SHARDLENS_SOLVER_EXPLAIN_PREMISE_PROBLEM_H_

#include "absl/status/statusor.h"
#include "problem/checked_problem.h"
#include "solver/explain/premise.h"

namespace shardlens::solver {

// Has a valid plan exactly when some plan meets all of `premises`. It holds
// only the nodes that they concern, and each of its costs is 0 or banned.
absl::StatusOr<problem::CheckedProblem> PremiseProblem(
    const problem::CheckedProblem& checked, const Premises& premises);

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_EXPLAIN_PREMISE_PROBLEM_H_
