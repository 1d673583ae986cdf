#include "solver/explain/premise_problem.h"

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "base/hash_map.h"
#include "base/status_macros.h"
#include "problem/checked_problem.h"
#include "shardlens/problem.h"
#include "solver/explain/premise.h"

namespace shardlens::solver {
namespace {

class PremiseProblemBuilder {
 public:
  PremiseProblemBuilder(const problem::CheckedProblem& checked,
                        const Premises& premises)
      : problem_(checked.problem()), times_(LimitTimes(premises)) {
    for (const Premise* premise : premises) {
      if (premise->OnOneNode()) AddNodePremise(*premise);
      if (premise->kind == Premise::Kind::kEdgeBan) AddEdgeBan(premise->edge);
    }
    if (times_.empty()) return;
    // A limit past 64 bits cannot be stated. Without it the problem is only
    // easier, so no conflict is claimed falsely.
    const Total limit = checked.hard_limit().value_or(0);
    if (limit > std::numeric_limits<int64_t>::max()) return;
    builder_.SetUsageLimit(static_cast<int64_t>(limit));
    for (int node = 0; node < problem_.node_count(); ++node) {
      if (!PositionsWithin(problem_.interval(node), times_).empty())
        Include(node);
    }
  }

  absl::StatusOr<Problem> Build() const { return builder_.Build(); }

 private:
  int Include(int node) {
    const auto [entry, is_new] = new_nodes_.try_emplace(node);
    if (is_new) {
      const std::span<const int64_t> usages = problem_.usages(node);
      entry->second = builder_.AddNode(
          PositionsWithin(problem_.interval(node), times_),
          std::vector<int64_t>(usages.size()), {usages.begin(), usages.end()});
    }
    return entry->second;
  }

  void AddNodePremise(const Premise& premise) {
    const int node = premise.choices.node;
    std::vector<int64_t> bans(problem_.strategy_count(node));
    for (int strategy = 0; strategy < std::ssize(bans); ++strategy) {
      if (premise.RulesOut(strategy)) bans[strategy] = kForbiddenCost;
    }
    builder_.AddEdge({Include(node)}, bans);
  }

  void AddEdgeBan(int edge) {
    std::vector<int> nodes;
    for (const int node : problem_.edge_nodes(edge))
      nodes.push_back(Include(node));
    const std::span<const int64_t> costs = problem_.edge_costs(edge);
    const auto [like, is_new] = edge_with_table_.try_emplace(costs.data());
    if (!is_new) {
      builder_.AddEdgeLike(nodes, like->second);
      return;
    }
    std::vector<int64_t> bans(costs.begin(), costs.end());
    for (int64_t& cost : bans)
      cost = cost >= kForbiddenCost ? kForbiddenCost : 0;
    like->second = builder_.AddEdge(nodes, bans);
  }

  const Problem& problem_;
  std::vector<int64_t> times_;
  ProblemBuilder builder_;
  base::HashMap<int, int> new_nodes_;
  base::HashMap<const int64_t*, int> edge_with_table_;
};

}  // namespace

absl::StatusOr<problem::CheckedProblem> PremiseProblem(
    const problem::CheckedProblem& checked, const Premises& premises) {
  SHARDLENS_ASSIGN_OR_RETURN(const Problem narrower,
                             PremiseProblemBuilder(checked, premises).Build());
  return problem::CheckedProblem::Make(narrower, {.strict = true});
}

}  // namespace shardlens::solver
