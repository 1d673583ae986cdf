// A plan that takes over parts of another, where they do it no harm.

#ifndef SHARDLENS_QUESTIONS_PLAN_EDITOR_H_
#define SHARDLENS_QUESTIONS_PLAN_EDITOR_H_

#include <cstdint>
#include <span>
#include <vector>

#include "problem/checked_problem.h"
#include "problem/usage_profile.h"

namespace shardlens::questions {

// What an edge costs under `plan`.
int64_t EdgeCost(const Problem& problem, int edge, const Plan& plan);

// The nodes where two plans differ, in the groups that edges connect. Their
// changes in cost add up, and only memory ties one group to another.
std::vector<std::vector<int>> ChangedGroups(const Problem& problem,
                                            const Plan& first,
                                            const Plan& second);

class PlanEditor {
 public:
  // `checked` must outlive this.
  PlanEditor(const problem::CheckedProblem& checked, Plan plan);

  // Gives `nodes` their strategies in `other`, unless that would raise the
  // cost, choose a forbidden cost or break a rule, or take the usage past both
  // the limit and the first plan's peak. Returns whether it did.
  bool Adopt(std::span<const int> nodes, const Plan& other);

  const Plan& plan() const { return plan_; }

 private:
  struct Price {
    Total cost = 0;
    int forbidden_terms = 0;
  };

  // Of `nodes` and their edges.
  Price PriceOf(std::span<const int> nodes) const;
  // Updates the profile for a change of strategy.
  void Resize(int node, int from, int to);

  const problem::CheckedProblem& checked_;
  const Problem& problem_;
  Plan plan_;
  std::vector<std::vector<int>> edges_of_;
  std::vector<problem::UsageStep> profile_;
  // No step may pass it, and `overflows_` counts those that do.
  Total ceiling_;
  int overflows_ = 0;
};

}  // namespace shardlens::questions

#endif  // SHARDLENS_QUESTIONS_PLAN_EDITOR_H_
