// Memory in use over time.

#ifndef SHARDLENS_PROBLEM_USAGE_PROFILE_H_
#define SHARDLENS_PROBLEM_USAGE_PROFILE_H_

#include <cstdint>
#include <vector>

#include "shardlens/problem.h"

namespace shardlens::problem {

// `usage` holds from `time` until the next step's time.
struct UsageStep {
  int64_t time = 0;
  Total usage = 0;
};

// One step for each time at which a non-empty interval begins or ends, in
// order; the last has usage 0. `plan` must be a plan for `problem`.
std::vector<UsageStep> UsageProfile(const Problem& problem, const Plan& plan);

// The first highest step; one of usage 0 if none is higher, as nothing is in
// use before the first interval begins.
UsageStep Peak(const std::vector<UsageStep>& profile);
UsageStep Peak(const Problem& problem, const Plan& plan);

// Each node's smallest strategy: the least usage at every time at once.
Plan SmallestPlan(const Problem& problem);
// Its peak, below which no plan can stay.
Total LeastPeak(const Problem& problem);

// Whether `node` holds its memory at `time`.
inline bool IsLive(const Problem& problem, int node, int64_t time) {
  const Interval interval = problem.interval(node);
  return interval.begin <= time && time < interval.end;
}

}  // namespace shardlens::problem

#endif  // SHARDLENS_PROBLEM_USAGE_PROFILE_H_
