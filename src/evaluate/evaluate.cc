#include "evaluate/evaluate.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <string>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "problem/checked_problem.h"
#include "problem/listing.h"
#include "problem/usage_profile.h"
#include "shardlens/evaluate.h"
#include "shardlens/names.h"
#include "shardlens/problem.h"
#include "shardlens/quantity.h"
#include "shardlens/rules.h"

namespace shardlens {
namespace evaluate {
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
      return absl::InvalidArgumentError(
          absl::StrFormat("the plan gives node %s strategy %d, but it has "
                          "strategies 0 to %d",
                          NodeLabel(problem, node), plan[node],
                          problem.strategy_count(node) - 1) +
          (plan[node] == kUndecided ? "; only a start may leave a node open"
                                    : ""));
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
          absl::StrFormat("node %s (strategy %s)", NodeLabel(problem, node),
                          StrategyLabel(problem, node, plan[node]));
    }
  }
}

void CountEdges(const Problem& problem, const Plan& plan, Evaluation& result) {
  for (int edge = 0; edge < problem.edge_count(); ++edge) {
    const int64_t cost = EdgeCost(problem, plan, edge);
    result.edge_cost += cost;
    if (cost < kForbiddenCost) continue;
    if (++result.forbidden_terms == 1) {
      result.first_forbidden_term = EdgeLabel(problem, edge);
    }
  }
}

// By how much the peak passes the limit; 0 if it does not.
Total Excess(const Evaluation& result) {
  if (!result.usage_limit || result.peak_usage <= *result.usage_limit) return 0;
  return result.peak_usage - *result.usage_limit;
}

std::string BrokenRule(const Problem& problem, const Plan& plan,
                       const Rules& rules) {
  const auto has = [&](int node) {
    return absl::StrFormat("node %s has strategy %s", NodeLabel(problem, node),
                           StrategyLabel(problem, node, plan[node]));
  };
  const auto pinned = [&](const ChoiceSet& pin) {
    const auto label = [&](int strategy) {
      return StrategyLabel(problem, pin.node, strategy);
    };
    return absl::StrFormat("%s, but is pinned to %s", has(pin.node),
                           problem::ListFew(pin.strategies, label, " or "));
  };
  for (const auto [node, strategy] : rules.pins) {
    if (plan[node] != strategy) return pinned({node, {strategy}});
  }
  for (const ChoiceSet& pin : rules.pin_sets) {
    if (std::ranges::count(pin.strategies, plan[pin.node]) == 0) {
      return pinned(pin);
    }
  }
  for (const auto [node, strategy] : rules.forbids) {
    if (plan[node] == strategy) return has(node) + ", which is forbidden";
  }
  return "";
}

std::string FirstViolation(const Problem& problem, const Plan& plan,
                           const Rules& rules, const Evaluation& result) {
  if (std::string broken = BrokenRule(problem, plan, rules); !broken.empty()) {
    return broken;
  }
  if (result.usage_limit && Excess(result) > 0 && !rules.overbudget_cost) {
    const std::string& unit = problem.units().usage;
    return absl::StrFormat(
        "usage %s%s exceeds the limit %s by %s",
        FormatQuantity(result.peak_usage, unit),
        result.peak_time ? absl::StrFormat(" at time %d", *result.peak_time)
                         : "",
        FormatQuantity(*result.usage_limit, unit),
        FormatQuantity(Excess(result), unit));
  }
  if (rules.strict && result.forbidden_terms > 0) {
    return result.first_forbidden_term +
           " has a forbidden cost, which strict rules ban";
  }
  return "";
}

}  // namespace

int64_t EdgeCost(const Problem& problem, const Plan& plan, int edge) {
  size_t cell = 0;
  for (const int node : problem.edge_nodes(edge)) {
    cell = cell * problem.strategy_count(node) + plan[node];
  }
  return problem.edge_costs(edge)[cell];
}

absl::StatusOr<Evaluation> Recount(const problem::CheckedProblem& checked,
                                   const Plan& plan) {
  const Problem& problem = checked.problem();
  const Rules& rules = checked.rules();
  SHARDLENS_RETURN_IF_ERROR(CheckPlan(problem, plan));

  Evaluation result;
  result.usage_limit = checked.usage_limit();
  CountNodes(problem, plan, result);
  CountEdges(problem, plan, result);
  const problem::UsageStep peak = problem::Peak(problem, plan);
  result.peak_usage = peak.usage;
  if (peak.usage > 0) result.peak_time = peak.time;
  result.overbudget_cost = Excess(result) * rules.overbudget_cost.value_or(0);
  result.cost = result.node_cost + result.edge_cost + result.overbudget_cost;
  result.violation = FirstViolation(problem, plan, rules, result);
  return result;
}

}  // namespace evaluate

absl::StatusOr<Evaluation> Evaluate(const Problem& problem, const Plan& plan,
                                    const Rules& rules) {
  const auto checked = problem::CheckedProblem::Make(problem, rules);
  if (!checked.ok()) return checked.status();
  return evaluate::Recount(*checked, plan);
}

}  // namespace shardlens
