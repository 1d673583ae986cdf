#include "solver/run/incumbent.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"

namespace shardlens {
namespace {

// The history keeps about one entry for each such share of the time so far.
constexpr double kHistoryResolution = 0.01;

}  // namespace

Incumbent::Incumbent(const Problem& problem, const Options& options, Wide bound,
                     std::chrono::steady_clock::time_point start)
    : problem_(problem), options_(options), start_(start), bound_(bound) {}

void Incumbent::Offer(const Plan& plan) {
  absl::StatusOr<Evaluation> evaluation =
      Evaluate(problem_, plan, options_.rules);
  if (!evaluation.ok() || !evaluation->valid() ||
      (plan_ && evaluation->cost >= evaluation_.cost)) {
    return;
  }
  plan_ = Plan(plan);
  evaluation_ = *std::move(evaluation);
  Announce(static_cast<Wide>(evaluation_.cost), bound_);
}

void Incumbent::Announce(std::optional<Wide> cost, Wide bound) {
  const bool cheaper = cost && (!cost_ || *cost < *cost_);
  if (!cheaper && bound <= bound_) return;
  if (cheaper) cost_ = cost;
  bound_ = std::max(bound_, bound);

  const Progress progress = {
      .seconds = Seconds(), .cost = cost_, .lower_bound = bound_};
  const size_t count = history_.size();
  if (count >= 2 && progress.seconds - history_[count - 2].seconds <
                        kHistoryResolution * progress.seconds) {
    history_.pop_back();
  }
  history_.push_back(progress);
  if (options_.on_progress) options_.on_progress(progress);
}

std::optional<StopReason> Incumbent::Satisfied() const {
  if (!cost_) return std::nullopt;
  if (*cost_ == bound_) return StopReason::kOptimal;
  if (RelativeGap(*cost_, bound_) <= options_.gap) return StopReason::kGap;
  return std::nullopt;
}

double Incumbent::Seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() -
                                       start_)
      .count();
}

void Incumbent::Report(Result& result) const {
  result.lower_bound = bound_;
  result.history = history_;
  if (!plan_) return;
  result.status = evaluation_.cost == bound_ ? SolveStatus::kOptimal
                                             : SolveStatus::kFeasible;
  result.plan = *plan_;
  result.cost = evaluation_.cost;
  result.peak_usage = evaluation_.peak_usage;
  result.forbidden_terms = evaluation_.forbidden_terms;
  if (const int64_t count = evaluation_.forbidden_terms; count > 0) {
    result.warnings.push_back(absl::StrCat(
        "the plan pays ",
        count == 1 ? "a forbidden cost, at "
                   : absl::StrCat(count, " forbidden costs, the first at "),
        evaluation_.first_forbidden_term));
  }
}

}  // namespace shardlens
