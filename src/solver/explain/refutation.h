// Refutes premises without search, by arc consistency (Mackworth, "Consistency
// in networks of relations", 1977) and the least memory that is then needed.
// Each removal keeps its reason, so that the refutation can be traced back to
// the few premises that it used.

#ifndef SHARDLENS_SOLVER_EXPLAIN_REFUTATION_H_
#define SHARDLENS_SOLVER_EXPLAIN_REFUTATION_H_

#include <cstdint>
#include <functional>
#include <optional>

#include "problem/checked_problem.h"
#include "solver/explain/premise.h"

namespace shardlens::solver {

// Some of `premises` that already conflict; none if that takes a search to
// show. `spend` is told of the cells visited, and returns false to give up. A
// conflict that involves no edge is found even then.
std::optional<Premises> Refute(const problem::CheckedProblem& checked,
                               const Premises& premises,
                               const std::function<bool(int64_t)>& spend);

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_EXPLAIN_REFUTATION_H_
