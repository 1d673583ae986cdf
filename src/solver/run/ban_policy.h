// Which forbidden costs are bans in each attempt at a problem.
//
// Bans are what makes real graphs small, so they are given up in steps: first
// those that contradict each other, then those of the parts that have found no
// plan, and last all. Strict rules keep all.

#ifndef SHARDLENS_SOLVER_RUN_BAN_POLICY_H_
#define SHARDLENS_SOLVER_RUN_BAN_POLICY_H_

#include <optional>
#include <vector>

#include "solver/graph/translate.h"

namespace shardlens::solver {

class BanPolicy {
 public:
  // `checked` must outlive this.
  explicit BanPolicy(const problem::CheckedProblem& checked);

  // With the bans now in force.
  std::optional<Translation> Translate(Budget& budget,
                                       const ParallelFor& parallel = {});

  // A lower bound on the plans that the last translation has banned of its own
  // accord; none if there are none.
  std::optional<Wide> floor() const;
  // One on every plan, given that none keeps the bans now in force. It lifts
  // those that contradict each other or else, if none do, all.
  Wide LiftContradictions(Budget& budget);
  // Lifts the bans among the nodes without a plan or else, if it has done so
  // before or no node has one, all.
  void LiftUnless(const std::vector<bool>& has_plan);
  void LiftAll() { forbidden_ = ForbiddenCosts::kPay; }

 private:
  const problem::CheckedProblem& checked_;
  ForbiddenCosts forbidden_;
  // As in `BanCores`.
  std::vector<bool> paying_;
  int core_count_ = 0;
  bool lifted_parts_ = false;
  // Of the first translation, which has every ban.
  std::optional<BanFloor> first_floor_;
  bool has_own_bans_ = false;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_RUN_BAN_POLICY_H_
