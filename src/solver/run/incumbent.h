// The best plan and bound for the user's problem. Every plan that it returns
// has been re-evaluated on that problem. Not thread-safe.

#ifndef SHARDLENS_SOLVER_RUN_INCUMBENT_H_
#define SHARDLENS_SOLVER_RUN_INCUMBENT_H_

#include <chrono>
#include <optional>

#include "shardlens/evaluate.h"
#include "shardlens/solve.h"
#include "solver/graph/wide.h"

namespace shardlens {

class Incumbent {
 public:
  // `bound` must hold for every plan. The run's clock starts at `start`.
  Incumbent(const Problem& problem, const Options& options, Wide bound,
            std::chrono::steady_clock::time_point start);

  // Keeps `plan` if it is valid and cheaper than the best.
  void Offer(const Plan& plan);
  // Takes note of a better bound, or of the cost of a valid plan that will be
  // offered later: writing a plan out is too slow to do at every gain.
  void Announce(std::optional<Wide> cost, Wide bound);

  // The cheapest plan offered, if any was valid.
  const std::optional<Plan>& plan() const { return plan_; }
  // Counts announced plans too.
  std::optional<Wide> cost() const { return cost_; }
  Wide bound() const { return bound_; }
  // Why there is no need to search on, if there is none.
  std::optional<StopReason> Satisfied() const;
  double Seconds() const;

  // Fills in the plan, its figures, the bound and the history.
  void Report(Result& result) const;

 private:
  const Problem& problem_;
  const Options& options_;
  std::chrono::steady_clock::time_point start_;
  std::optional<Plan> plan_;
  Evaluation evaluation_;
  std::optional<Wide> cost_;
  Wide bound_;
  std::vector<Progress> history_;
};

}  // namespace shardlens

#endif  // SHARDLENS_SOLVER_RUN_INCUMBENT_H_
