#include "problem/checked_problem.h"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "problem/rules.h"
#include "problem/usage_profile.h"
#include "shardlens/problem.h"
#include "shardlens/rules.h"

namespace shardlens::problem {

absl::StatusOr<CheckedProblem> CheckedProblem::Make(const Problem& problem,
                                                    Rules rules) {
  const absl::StatusOr<std::optional<Total>> limit = CheckRules(problem, rules);
  if (!limit.ok()) return limit.status();
  return CheckedProblem(problem, std::move(rules), *limit);
}

CheckedProblem::CheckedProblem(const Problem& problem, Rules rules,
                               std::optional<Total> usage_limit)
    : problem_(problem), rules_(std::move(rules)), usage_limit_(usage_limit) {
  const auto excluded_at = [&](int node) -> std::vector<bool>& {
    return excluded_.try_emplace(node, problem.strategy_count(node))
        .first->second;
  };
  const auto keep_only = [&](int node, std::span<const int> strategies) {
    std::vector<bool>& excluded = excluded_at(node);
    std::vector<bool> narrowed(excluded.size(), true);
    for (const int kept : strategies) narrowed[kept] = excluded[kept];
    excluded = std::move(narrowed);
  };
  for (const Choice& pin : rules_.pins) keep_only(pin.node, {&pin.strategy, 1});
  for (const ChoiceSet& set : rules_.pin_sets) {
    keep_only(set.node, set.strategies);
  }
  for (const Choice& forbid : rules_.forbids) {
    excluded_at(forbid.node)[forbid.strategy] = true;
  }
}

const std::vector<bool>* CheckedProblem::Excluded(int node) const {
  if (excluded_.empty()) return nullptr;
  const auto entry = excluded_.find(node);
  return entry == excluded_.end() ? nullptr : &entry->second;
}

bool CheckedProblem::Allows(int node, int strategy) const {
  if (rules_.strict && problem_.costs(node)[strategy] >= kForbiddenCost) {
    return false;
  }
  const std::vector<bool>* excluded = Excluded(node);
  return excluded == nullptr || !(*excluded)[strategy];
}

Plan CheckedProblem::SmallestPlan() const {
  Plan plan(problem_.node_count(), kUndecided);
  for (int node = 0; node < problem_.node_count(); ++node) {
    const std::span<const int64_t> costs = problem_.costs(node);
    const std::span<const int64_t> usages = problem_.usages(node);
    const bool uses_memory = !problem_.interval(node).empty();
    const auto size = [&](int strategy) {
      return std::pair(uses_memory ? usages[strategy] : 0, costs[strategy]);
    };
    int& best = plan[node];
    for (int strategy = 0; strategy < std::ssize(costs); ++strategy) {
      if ((best == kUndecided || size(strategy) < size(best)) &&
          Allows(node, strategy)) {
        best = strategy;
      }
    }
  }
  return plan;
}

bool CheckedProblem::PlainlyInfeasible() const {
  const Plan smallest = SmallestPlan();
  if (std::ranges::count(smallest, kUndecided) > 0) return true;
  const std::optional<Total> limit = hard_limit();
  return limit && Peak(problem_, smallest).usage > *limit;
}

}  // namespace shardlens::problem
