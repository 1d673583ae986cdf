#include "shardlens/evaluate.h"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "problem/rules.h"
#include "problem/usage_profile.h"
#include "shardlens/problem.h"
#include "shardlens/rules.h"

namespace shardlens {
namespace {

absl::Status CheckPlan(const Problem& problem, const Plan& plan) {
  if (std::ssize(plan) != problem.node_count()) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "the plan has %d %s, but the problem has %d %s", plan.size(),
        plan.size() == 1 ? "entry" : "entries", problem.node_count(),
        problem.node_count() == 1 ? "node" : "nodes"));
  }
  for (int node = 0; node < problem.node_count(); ++node) {
    if (plan[node] < 0 || plan[node] >= problem.strategy_count(node)) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "the plan gives node %d strategy %d, but it has strategies 0 to %d",
          node, plan[node], problem.strategy_count(node) - 1));
    }
  }
  return absl::OkStatus();
}

void CountNodes(const Problem& problem, const Plan& plan, Evaluation& result) {
  for (int node = 0; node < problem.node_count(); ++node) {
    const int64_t cost = problem.costs(node)[plan[node]];
    result.node_cost += cost;
    if (cost < kForbiddenCost) continue;
    if (++result.forbidden_terms == 1) {
      result.first_forbidden_term =
          absl::StrFormat("node %d (strategy %d)", node, plan[node]);
    }
  }
}

void CountEdges(const Problem& problem, const Plan& plan, Evaluation& result) {
  for (int edge = 0; edge < problem.edge_count(); ++edge) {
    const std::span<const int> nodes = problem.edge_nodes(edge);
    size_t cell = 0;
    for (const int node : nodes) {
      cell = cell * problem.strategy_count(node) + plan[node];
    }
    const int64_t cost = problem.edge_costs(edge)[cell];
    result.edge_cost += cost;
    if (cost < kForbiddenCost) continue;
    if (++result.forbidden_terms == 1) {
      result.first_forbidden_term = absl::StrFormat(
          "edge %d (%s %s)", edge, nodes.size() == 1 ? "node" : "nodes",
          absl::StrJoin(nodes, ", "));
    }
  }
}

void FindPeak(const Problem& problem, const Plan& plan, Evaluation& result) {
  for (const UsageStep& step : UsageProfile(problem, plan)) {
    if (step.usage > result.peak_usage) {
      result.peak_usage = step.usage;
      result.peak_time = step.time;
    }
  }
}

// By how much the peak passes the limit; 0 if it does not.
Total Excess(const Evaluation& result) {
  if (!result.usage_limit || result.peak_usage <= *result.usage_limit) return 0;
  return result.peak_usage - *result.usage_limit;
}

std::string FirstViolation(const Plan& plan, const Rules& rules,
                           const Evaluation& result) {
  for (const auto [node, strategy] : rules.pins) {
    if (plan[node] == strategy) continue;
    return absl::StrFormat("node %d has strategy %d, but is pinned to %d", node,
                           plan[node], strategy);
  }
  for (const auto [node, strategy] : rules.forbids) {
    if (plan[node] != strategy) continue;
    return absl::StrFormat("node %d has strategy %d, which is forbidden", node,
                           strategy);
  }
  if (result.usage_limit && Excess(result) > 0 && !rules.overbudget_cost) {
    return absl::StrFormat(
        "usage %d%s exceeds the limit %d by %d", result.peak_usage,
        result.peak_time ? absl::StrFormat(" at time %d", *result.peak_time)
                         : "",
        *result.usage_limit, Excess(result));
  }
  if (rules.strict && result.forbidden_terms > 0) {
    return result.first_forbidden_term +
           " has a forbidden cost, which strict rules ban";
  }
  return "";
}

}  // namespace

absl::StatusOr<Evaluation> Evaluate(const Problem& problem, const Plan& plan,
                                    const Rules& rules) {
  const absl::StatusOr<std::optional<Total>> limit = CheckRules(problem, rules);
  if (!limit.ok()) return limit.status();
  SHARDLENS_RETURN_IF_ERROR(CheckPlan(problem, plan));

  Evaluation result;
  result.usage_limit = *limit;
  CountNodes(problem, plan, result);
  CountEdges(problem, plan, result);
  FindPeak(problem, plan, result);
  result.overbudget_cost = Excess(result) * rules.overbudget_cost.value_or(0);
  result.cost = result.node_cost + result.edge_cost + result.overbudget_cost;
  result.violation = FirstViolation(plan, rules, result);
  return result;
}

}  // namespace shardlens
