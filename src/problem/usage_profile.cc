#include "problem/usage_profile.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "shardlens/problem.h"

namespace shardlens::problem {
namespace {

struct IntervalEnd {
  int64_t time = 0;
  int node = 0;
  bool begins = false;
};

std::vector<IntervalEnd> SortedIntervalEnds(const Problem& problem) {
  std::vector<IntervalEnd> ends;
  for (int node = 0; node < problem.node_count(); ++node) {
    const Interval interval = problem.interval(node);
    if (interval.empty()) continue;
    ends.push_back({.time = interval.begin, .node = node, .begins = true});
    ends.push_back({.time = interval.end, .node = node, .begins = false});
  }
  std::sort(ends.begin(), ends.end(),
            [](const auto& a, const auto& b) { return a.time < b.time; });
  return ends;
}

}  // namespace

std::vector<UsageStep> UsageProfile(const Problem& problem, const Plan& plan) {
  std::vector<UsageStep> steps;
  Total in_use = 0;
  for (const IntervalEnd& end : SortedIntervalEnds(problem)) {
    const Total usage = problem.usages(end.node)[plan[end.node]];
    in_use += end.begins ? usage : -usage;
    if (steps.empty() || steps.back().time != end.time) {
      steps.push_back({.time = end.time});
    }
    steps.back().usage = in_use;
  }
  return steps;
}

UsageStep Peak(const std::vector<UsageStep>& profile) {
  UsageStep peak;
  for (const UsageStep& step : profile) {
    if (step.usage > peak.usage) peak = step;
  }
  return peak;
}

UsageStep Peak(const Problem& problem, const Plan& plan) {
  return Peak(UsageProfile(problem, plan));
}

Plan SmallestPlan(const Problem& problem) {
  Plan plan(problem.node_count());
  for (int node = 0; node < problem.node_count(); ++node) {
    const std::span<const int64_t> usages = problem.usages(node);
    plan[node] =
        static_cast<int>(std::ranges::min_element(usages) - usages.begin());
  }
  return plan;
}

Total LeastPeak(const Problem& problem) {
  return Peak(problem, SmallestPlan(problem)).usage;
}

}  // namespace shardlens::problem
