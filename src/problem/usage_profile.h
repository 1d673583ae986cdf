// Memory in use over time.

#ifndef SHARDLENS_PROBLEM_USAGE_PROFILE_H_
#define SHARDLENS_PROBLEM_USAGE_PROFILE_H_

#include <cstdint>
#include <vector>

#include "shardlens/problem.h"

namespace shardlens {

// `usage` holds from `time` until the next step's time.
struct UsageStep {
  int64_t time = 0;
  Total usage = 0;
};

// One step for each time at which a non-empty interval begins or ends, in
// order; the last has usage 0. `plan` must be a plan for `problem`.
std::vector<UsageStep> UsageProfile(const Problem& problem, const Plan& plan);

// Each node's smallest strategy: the least usage at every time at once.
Plan SmallestPlan(const Problem& problem);

}  // namespace shardlens

#endif  // SHARDLENS_PROBLEM_USAGE_PROFILE_H_
