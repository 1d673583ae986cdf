#include <algorithm>
#include <tuple>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "questions/plan_editor.h"
#include "shardlens/questions.h"

namespace shardlens::questions {
namespace {

Total Magnitude(Total value) { return value < 0 ? -value : value; }

// For each node, its part of the change in its edges' costs.
std::vector<Total> EdgeShares(const Problem& problem, const Plan& before,
                              const Plan& after) {
  std::vector<Total> shares(problem.node_count());
  for (int edge = 0; edge < problem.edge_count(); ++edge) {
    const auto nodes = problem.edge_nodes(edge);
    const auto changed = [&](int node) { return before[node] != after[node]; };
    auto sharers = std::ranges::count_if(nodes, changed);
    Total rest =
        Total(EdgeCost(problem, edge, after)) - EdgeCost(problem, edge, before);
    for (const int node : nodes) {
      if (!changed(node)) continue;
      const Total share = rest / sharers--;
      shares[node] += share;
      rest -= share;
    }
  }
  return shares;
}

std::vector<NodeChange> ListChanges(const Problem& problem, const Plan& before,
                                    const Plan& after) {
  const std::vector<Total> edge_shares = EdgeShares(problem, before, after);
  std::vector<NodeChange> changes;
  for (int node = 0; node < problem.node_count(); ++node) {
    if (before[node] == after[node]) continue;
    const auto change_in = [&](std::span<const int64_t> values) {
      return Total(values[after[node]]) - values[before[node]];
    };
    changes.push_back(
        {.node = node,
         .before = before[node],
         .after = after[node],
         .cost_change = change_in(problem.costs(node)) + edge_shares[node],
         .usage_change = change_in(problem.usages(node))});
  }
  std::ranges::sort(changes, {}, [](const NodeChange& change) {
    return std::tuple(-Magnitude(change.cost_change),
                      -Magnitude(change.usage_change), change.node);
  });
  return changes;
}

absl::StatusOr<Evaluation> EvaluateNamed(const char* name,
                                         const Problem& problem,
                                         const Plan& plan, const Rules& rules) {
  absl::StatusOr<Evaluation> evaluation = Evaluate(problem, plan, rules);
  if (evaluation.ok()) return evaluation;
  return absl::Status(evaluation.status().code(),
                      absl::StrCat(name, ": ", evaluation.status().message()));
}

}  // namespace
}  // namespace shardlens::questions

namespace shardlens {

absl::StatusOr<PlanDiff> DiffPlans(const Problem& problem, const Plan& before,
                                   const Plan& after, const Rules& rules) {
  SHARDLENS_RETURN_IF_ERROR(
      problem::CheckedProblem::Make(problem, rules).status());
  PlanDiff diff;
  SHARDLENS_ASSIGN_OR_RETURN(
      diff.before,
      questions::EvaluateNamed("the first plan", problem, before, rules));
  SHARDLENS_ASSIGN_OR_RETURN(
      diff.after,
      questions::EvaluateNamed("the second plan", problem, after, rules));
  diff.changes = questions::ListChanges(problem, before, after);
  return diff;
}

}  // namespace shardlens
