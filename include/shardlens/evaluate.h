// The judge: a plain, exact recount of a plan, independent of the search.

#ifndef SHARDLENS_EVALUATE_H_
#define SHARDLENS_EVALUATE_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "shardlens/problem.h"
#include "shardlens/rules.h"

namespace shardlens {

struct Evaluation {
  // node_cost + edge_cost + overbudget_cost.
  Total cost = 0;
  Total node_cost = 0;
  Total edge_cost = 0;
  Total overbudget_cost = 0;
  // Never negative: nothing is in use before the first interval begins.
  Total peak_usage = 0;
  // The first time at which the peak occurs; none if usage is never positive.
  std::optional<int64_t> peak_time;
  // The limit in force under the rules.
  std::optional<Total> usage_limit;
  // How many chosen costs are forbidden, and the first: "edge 7 (nodes 2, 5)".
  int64_t forbidden_terms = 0;
  std::string first_forbidden_term;
  // Why the plan breaks the limit or a rule; empty if it does not.
  std::string violation;

  bool valid() const { return violation.empty(); }
};

// Fails if the rules do not suit the problem, or if `plan` is no plan for it
// (wrong length, strategy out of range). A plan that merely breaks the limit
// or a rule is counted in full and has a `violation`.
absl::StatusOr<Evaluation> Evaluate(const Problem& problem, const Plan& plan,
                                    const Rules& rules = {});

}  // namespace shardlens

#endif  // SHARDLENS_EVALUATE_H_
