// `Evaluate`, for callers that have already checked their rules.

#ifndef SHARDLENS_EVALUATE_EVALUATE_H_
#define SHARDLENS_EVALUATE_EVALUATE_H_

#include <cstdint>

#include "absl/status/statusor.h"
#include "problem/checked_problem.h"
#include "shardlens/evaluate.h"
#include "shardlens/problem.h"

namespace shardlens::evaluate {

// Reads the pins and forbids for itself, so as to judge the solver's reading.
absl::StatusOr<Evaluation> Recount(const problem::CheckedProblem& checked,
                                   const Plan& plan);

// What `plan`, which must be a plan for `problem`, pays for one edge.
int64_t EdgeCost(const Problem& problem, const Plan& plan, int edge);

}  // namespace shardlens::evaluate

#endif  // SHARDLENS_EVALUATE_EVALUATE_H_
