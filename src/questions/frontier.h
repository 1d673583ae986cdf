// All that searches at different limits have shown about one problem. A plan
// holds at every limit that it fits, and a bound at every lower limit.

#ifndef SHARDLENS_QUESTIONS_FRONTIER_H_
#define SHARDLENS_QUESTIONS_FRONTIER_H_

#include <cstdint>
#include <optional>
#include <vector>

#include "shardlens/solve.h"

namespace shardlens::questions {

class Frontier {
 public:
  // The results must share all rules but the limit.
  explicit Frontier(std::optional<int64_t> overbudget_cost)
      : overbudget_cost_(overbudget_cost) {}

  void Add(Result result);

  // The best plan and bound that hold at `limit`, with the effort spent there.
  // Its stop reason is that of the last search there, or of a higher one whose
  // plan fits; or else `unsearched`.
  Result At(Total limit, StopReason unsearched = StopReason::kTimeLimit) const;

  // The plan that comes closest to fitting `limit` without doing so, if any.
  const Result* JustAbove(Total limit) const;

 private:
  Total Charge(Total peak, Total limit) const;
  // Of equally cheap plans, takes the one with the lowest peak.
  void TakeBestPlan(Total limit, Result& point) const;

  std::optional<int64_t> overbudget_cost_;
  std::vector<Result> results_;
};

}  // namespace shardlens::questions

#endif  // SHARDLENS_QUESTIONS_FRONTIER_H_
