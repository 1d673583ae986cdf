// A problem with its rules: checked once, and then taken on trust by the
// solver, the evaluator, the report and the export. Immutable.

#ifndef SHARDLENS_PROBLEM_CHECKED_PROBLEM_H_
#define SHARDLENS_PROBLEM_CHECKED_PROBLEM_H_

#include <optional>
#include <vector>

#include "absl/status/statusor.h"
#include "base/hash_map.h"
#include "shardlens/problem.h"
#include "shardlens/rules.h"

namespace shardlens::problem {

class CheckedProblem {
 public:
  // Fails if the rules do not suit the problem. Rules that contradict each
  // other pass: they make the problem infeasible.
  static absl::StatusOr<CheckedProblem> Make(const Problem& problem,
                                             Rules rules);

  const Problem& problem() const { return problem_; }
  const Rules& rules() const { return rules_; }
  // The limit in force under the rules, hard or soft.
  std::optional<Total> usage_limit() const { return usage_limit_; }
  // The limit that no valid plan passes.
  std::optional<Total> hard_limit() const {
    return rules_.overbudget_cost ? std::nullopt : usage_limit_;
  }

  // For each strategy, whether pins or forbids rule it out. Null if none of
  // them names the node.
  const std::vector<bool>* Excluded(int node) const;
  // False if the choice is excluded, or its own cost is banned.
  bool Allows(int node, int strategy) const;

  // For each node the allowed strategy that uses least, and of those the
  // cheapest; `kUndecided` if none is allowed.
  Plan SmallestPlan() const;
  // Whether a node has no strategy left, or the smallest plan does not fit.
  // Otherwise that plan is valid, unless strict rules ban one of its edges.
  bool PlainlyInfeasible() const;

 private:
  CheckedProblem(const Problem& problem, Rules rules,
                 std::optional<Total> usage_limit);

  Problem problem_;
  Rules rules_;
  std::optional<Total> usage_limit_;
  base::HashMap<int, std::vector<bool>> excluded_;
};

}  // namespace shardlens::problem

#endif  // SHARDLENS_PROBLEM_CHECKED_PROBLEM_H_
