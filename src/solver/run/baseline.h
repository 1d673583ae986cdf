// What is known before any search: whether a plan can fit, one that does, and
// a bound.

#ifndef SHARDLENS_SOLVER_RUN_BASELINE_H_
#define SHARDLENS_SOLVER_RUN_BASELINE_H_

#include <optional>
#include <string>

#include "shardlens/problem.h"
#include "shardlens/rules.h"
#include "solver/graph/wide.h"

namespace shardlens {

struct Baseline {
  // Each node's smallest allowed strategy. It fits if any plan does, but may
  // choose a forbidden edge cost.
  Plan plan;
  // The sum of every node's and edge's least cost.
  Wide bound = 0;
  // Why no plan is valid; empty if that is not evident.
  std::string infeasibility;
};

// `rules` must have passed `CheckRules`, which gives `limit`.
Baseline FindBaseline(const Problem& problem, const Rules& rules,
                      std::optional<Total> limit);

}  // namespace shardlens

#endif  // SHARDLENS_SOLVER_RUN_BASELINE_H_
