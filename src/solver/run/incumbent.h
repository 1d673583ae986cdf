// The owner of a run's best plan and bound. Searches post what they find here,
// part by part, and every plan that leaves has been recounted on the user's
// problem. Not thread-safe.

#ifndef SHARDLENS_SOLVER_RUN_INCUMBENT_H_
#define SHARDLENS_SOLVER_RUN_INCUMBENT_H_

#include <optional>
#include <vector>

#include "problem/checked_problem.h"
#include "shardlens/evaluate.h"
#include "shardlens/solve.h"
#include "solver/run/decomposition.h"
#include "solver/run/part_records.h"
#include "solver/run/terminator.h"

namespace shardlens::solver {

class Incumbent {
 public:
  // `bound` must hold for every plan. All three references must outlive this.
  Incumbent(const problem::CheckedProblem& checked, const Options& options,
            Wide bound, Terminator& terminator);

  // Keeps `plan` if it is valid and cheaper than the best.
  void Offer(const Plan& plan);
  void RaiseBound(Wide bound) { Announce(std::nullopt, bound); }

  // Starts to keep the best of each part, beginning from `hint` if there is
  // one, which need not be valid.
  void Open(Decomposition decomposition, const std::optional<Plan>& hint,
            Budget& budget);
  // These need an open decomposition. `Publish` passes on the sums of what
  // has been posted; writing the plan out is too slow to do at every gain.
  void Post(PartId part, Findings findings);
  void Publish();
  const PartRecords& parts() const { return *parts_; }
  // Per node of the problem, whether it lies in a part that has a valid plan.
  std::vector<bool> NodesWithPlan() const;
  // Offers the parts' plans as one, and returns that, valid or not. One that
  // breaks the solver's own bans may still be the best so far.
  Plan Close();

  // The cheapest plan offered, if any was valid.
  const std::optional<Plan>& plan() const { return plan_; }

  // Fills in the plan, its figures, the bound, the prices and the history.
  void Report(Result& result) const;

 private:
  Plan JoinParts() const;
  void Announce(std::optional<Wide> cost, Wide bound);

  const problem::CheckedProblem& checked_;
  const Options& options_;
  Terminator& terminator_;
  std::optional<Decomposition> decomposition_;
  std::optional<PartRecords> parts_;
  // The stall limit waits while the first good plans are being prepared: per
  // part, for how many more posts; and for how many parts.
  std::vector<int> posts_awaited_;
  int parts_preparing_ = 0;

  std::optional<Plan> plan_;
  Evaluation evaluation_;
  // Counts the parts' plans too.
  std::optional<Wide> cost_;
  Wide bound_;
  std::vector<MemoryPrice> memory_prices_;
  std::vector<Progress> history_;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_RUN_INCUMBENT_H_
