#include "questions/frontier.h"

#include <algorithm>
#include <utility>

namespace shardlens::questions {

void Frontier::Add(Result result) { results_.push_back(std::move(result)); }

Total Frontier::Charge(Total peak, Total limit) const {
  return overbudget_cost_.value_or(0) * std::max<Total>(peak - limit, 0);
}

void Frontier::TakeBestPlan(Total limit, Result& point) const {
  for (const Result& found : results_) {
    if (!found.has_plan()) continue;
    const Total peak = found.peak_usage;
    if (peak > limit && !overbudget_cost_) continue;
    const Total cost = found.cost - Charge(peak, found.usage_limit.value()) +
                       Charge(peak, limit);
    if (point.has_plan() &&
        std::pair(cost, peak) >= std::pair(point.cost, point.peak_usage)) {
      continue;
    }
    point.status = SolveStatus::kFeasible;
    point.plan = found.plan;
    point.cost = cost;
    point.peak_usage = peak;
    point.forbidden_terms = found.forbidden_terms;
    point.warnings = found.warnings;
  }
}

Result Frontier::At(Total limit, StopReason unsearched) const {
  Result point = {.stop_reason = unsearched, .usage_limit = limit};
  TakeBestPlan(limit, point);
  std::optional<Total> bound;
  const Result* disproof = nullptr;
  for (const Result& found : results_) {
    if (found.usage_limit < limit) continue;
    if (found.has_bound()) {
      bound = std::max(found.lower_bound, bound.value_or(found.lower_bound));
    }
    if (found.status == SolveStatus::kInfeasible &&
        (disproof == nullptr || found.usage_limit < disproof->usage_limit)) {
      disproof = &found;
    }
    if (found.has_plan() && found.peak_usage <= limit) {
      point.stop_reason = found.stop_reason;
    }
    if (found.usage_limit == limit) {
      point.stop_reason = found.stop_reason;
      point.seconds += found.seconds;
      point.work += found.work;
      point.memory_prices = found.memory_prices;
    }
  }
  if (disproof != nullptr) {
    point.status = SolveStatus::kInfeasible;
    point.stop_reason = StopReason::kInfeasible;
    point.explanation = disproof->explanation;
    return point;
  }
  if (!point.has_plan()) point.explanation = "no plan was found in time";
  if (!bound) return point;
  point.lower_bound = *bound;
  point.history = {{.seconds = point.seconds, .lower_bound = *bound}};
  if (point.has_plan()) point.history.back().cost = point.cost;
  if (point.has_plan() && point.cost == *bound) {
    point.status = SolveStatus::kOptimal;
    point.stop_reason = StopReason::kOptimal;
  }
  return point;
}

const Result* Frontier::JustAbove(Total limit) const {
  const Result* nearest = nullptr;
  for (const Result& found : results_) {
    if (found.has_plan() && found.peak_usage > limit &&
        (nearest == nullptr || found.peak_usage < nearest->peak_usage)) {
      nearest = &found;
    }
  }
  return nearest;
}

}  // namespace shardlens::questions
