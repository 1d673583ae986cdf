// Questions around a plan: what more memory buys, how two plans differ, and
// what a choice would cost. docs/questions.md has examples and the JSON
// formats.

#ifndef SHARDLENS_QUESTIONS_H_
#define SHARDLENS_QUESTIONS_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "shardlens/evaluate.h"
#include "shardlens/problem.h"
#include "shardlens/rules.h"
#include "shardlens/solve.h"

namespace shardlens {

struct CurveOptions {
  // In any order. If there are none, `point_count` limits are spread evenly
  // from the least peak that the rules allow to that of the cheapest plan.
  std::vector<int64_t> limits;
  int point_count = 10;
  // Its time and work limits cover all the points together, and its gap and
  // stall hold for each.
  Options search;
  // Called before each search, with its limit; none for the unlimited one.
  std::function<void(std::optional<int64_t>)> on_search;
};

struct Curve {
  // One for each distinct limit, the lowest first. They share their plans and
  // bounds, so neither the cost nor the bound ever rises with the limit.
  std::vector<Result> points;
  // The limit of the problem or the rules. It is only shown.
  std::optional<Total> usage_limit;
  // Of all the searches together.
  double seconds = 0;
  double work = 0;
};

// The least cost at several memory limits. Fails as `Solve` does.
absl::StatusOr<Curve> SolveCurve(const Problem& problem,
                                 const CurveOptions& options = {});

// A node whose strategy differs between two plans.
struct NodeChange {
  int node = 0;
  int before = 0;
  int after = 0;
  // In its own cost and its edges'. The nodes of an edge that changed share its
  // change equally, so these add up to that in node and edge costs.
  Total cost_change = 0;
  // In what the node holds while it lives.
  Total usage_change = 0;
};

struct PlanDiff {
  Evaluation before;
  Evaluation after;
  // The largest change in cost first, whether up or down; then in usage.
  std::vector<NodeChange> changes;
};

// Fails as `Evaluate` does, so the plans need not be valid.
absl::StatusOr<PlanDiff> DiffPlans(const Problem& problem, const Plan& before,
                                   const Plan& after, const Rules& rules = {});

struct WhyAnswer {
  std::vector<ChoiceSet> choices;
  // The best plan found that makes the choices, or why there is none. It keeps
  // to the given plan where a change gains nothing.
  Result adapted;
  // The given plan with the choices made, and nothing else changed.
  Plan unadapted_plan;
  Evaluation unadapted;
  // From the given plan to the adapted one. Without that, only `before` is set.
  PlanDiff diff;
  // What the given plan would save, without the choices, by those changes that
  // have nothing to do with them. It is 0 for an optimal plan.
  Total unrelated_saving = 0;
};

// What `choices`, as from `ParseChoices`, would cost once the rest of `plan`
// has adapted to them. `options.start` is not used.
absl::StatusOr<WhyAnswer> Why(const Problem& problem, const Plan& plan,
                              const std::vector<ChoiceSet>& choices,
                              const Options& options = {});

// The answers as JSON, with totals as decimal strings.
std::string JsonSummary(const Problem& problem, const Curve& curve);
std::string JsonSummary(const Problem& problem, const PlanDiff& diff);
std::string JsonSummary(const Problem& problem, const WhyAnswer& answer);

// A self-contained page that draws the curve. `cost_unit` is as in report.h.
std::string HtmlReport(const Problem& problem, const Curve& curve,
                       double cost_unit = 1);

}  // namespace shardlens

#endif  // SHARDLENS_QUESTIONS_H_
