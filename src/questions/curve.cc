// The curve is solved by bisection: where the plan of a lower limit is within
// the gap of a higher limit's bound, the points between need no search.

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "problem/checked_problem.h"
#include "problem/usage_profile.h"
#include "questions/shared_searches.h"
#include "shardlens/questions.h"

namespace shardlens::questions {
namespace {

constexpr int kMostCurvePoints = 1000;
// The first search sets the range and bounds every point, so it gets at least
// this share of the budget.
constexpr double kFirstShare = 0.2;
// The most that goes to telling equally cheap plans apart, and in how many
// searches: enough to bisect a range of thousands.
constexpr double kTieShare = 0.1;
constexpr int kMostTieSearches = 24;

using Limits = std::vector<int64_t>;

Limits Distinct(Limits limits) {
  std::ranges::sort(limits);
  limits.erase(std::unique(limits.begin(), limits.end()), limits.end());
  return limits;
}

int64_t AsLimit(Total peak) {
  return static_cast<int64_t>(std::min<Total>(peak, kNoLimit));
}

int64_t LeastLimit(const problem::CheckedProblem& checked) {
  const Plan smallest = checked.SmallestPlan();
  return AsLimit(std::ranges::count(smallest, kUndecided) > 0
                     ? problem::LeastPeak(checked.problem())
                     : problem::Peak(checked.problem(), smallest).usage);
}

int64_t GreatestLimit(const Problem& problem) {
  Plan largest;
  for (int node = 0; node < problem.node_count(); ++node) {
    const auto usages = problem.usages(node);
    largest.push_back(
        static_cast<int>(std::ranges::max_element(usages) - usages.begin()));
  }
  return AsLimit(problem::Peak(problem, largest).usage);
}

class CurveSolver {
 public:
  CurveSolver(const problem::CheckedProblem& checked,
              const CurveOptions& options)
      : checked_(checked),
        options_(options),
        searches_(checked.problem(), options),
        least_(LeastLimit(checked)) {}

  absl::StatusOr<Curve> Run() {
    limits_ = Distinct(options_.limits);
    const int64_t highest = limits_.empty() ? kNoLimit : limits_.back();
    SHARDLENS_RETURN_IF_ERROR(
        SearchPoint(highest, std::max(kFirstShare, EvenShare())));
    if (limits_.empty()) SHARDLENS_RETURN_IF_ERROR(ChooseLimits());
    SHARDLENS_RETURN_IF_ERROR(SearchEachPoint());
    SHARDLENS_RETURN_IF_ERROR(SpendWhatIsLeft());

    Curve curve = {.usage_limit = checked_.usage_limit()};
    // The budget may have run out before a point got even a first plan.
    for (const int64_t limit : limits_) {
      if (!searches_.At(limit).has_plan() && IsOpen(limit) &&
          !shares_.contains(limit)) {
        SHARDLENS_RETURN_IF_ERROR(SearchPoint(limit, /*share=*/0));
      }
    }
    for (const int64_t limit : limits_)
      curve.points.push_back(searches_.At(limit));
    curve.seconds = searches_.seconds();
    curve.work = searches_.work();
    return curve;
  }

 private:
  double EvenShare() const {
    return 1.0 / static_cast<double>(options_.limits.empty()
                                         ? options_.point_count
                                         : limits_.size());
  }

  bool IsOpen(int64_t limit) const {
    const StopReason reason = searches_.At(limit).stop_reason;
    return reason != StopReason::kOptimal && reason != StopReason::kGap &&
           reason != StopReason::kInfeasible;
  }

  absl::Status SearchPoint(int64_t limit, double share) {
    shares_[limit] = share;
    return searches_.Search(limit, share, [this](Total cost, Total bound) {
      return RelativeGap(cost, bound) <= options_.search.gap;
    });
  }

  // Where the limit stops binding, as far as is known.
  int64_t Top() const {
    const Result cheapest = searches_.At(kNoLimit);
    if (cheapest.status == SolveStatus::kInfeasible) return least_;
    const bool found_nothing =
        !cheapest.has_plan() ||
        (cheapest.peak_usage == least_ && IsOpen(kNoLimit));
    return found_nothing ? GreatestLimit(checked_.problem())
                         : AsLimit(cheapest.peak_usage);
  }

  Limits Spread(int64_t top) const {
    Limits limits;
    const int steps = options_.point_count - 1;
    for (int step = 0; step <= steps; ++step) {
      limits.push_back(least_ + AsLimit(Total(top - least_) * step / steps));
    }
    return Distinct(std::move(limits));
  }

  // An unlimited search ignores memory, so a plan as cheap as its own may need
  // far less. The middle point, which is due anyway, shows that.
  absl::Status ChooseLimits() {
    int64_t top = 0;
    int tries = 0;
    do {
      top = Top();
      limits_ = Spread(top);
      const int64_t middle = limits_[(limits_.size() - 1) / 2];
      if (!IsOpen(middle) || searches_.Left() == 0) break;
      SHARDLENS_RETURN_IF_ERROR(
          SearchPoint(middle, searches_.Left() * EvenShare()));
    } while (Top() < top && ++tries < kMostTieSearches);
    if (options_.search.gap == 0 && !IsOpen(kNoLimit)) {
      SHARDLENS_RETURN_IF_ERROR(BreakTies());
    }
    limits_ = Spread(Top());
    // The unlimited search was the highest point's.
    shares_[limits_.back()] = shares_[kNoLimit];
    return absl::OkStatus();
  }

  // Lowers the top to the least peak of any optimal plan. It tries just below
  // the top, where one search usually settles it, and bisects in between.
  absl::Status BreakTies() {
    const Total optimum = searches_.At(kNoLimit).cost;
    const double reserve = std::max(0.0, searches_.Left() - kTieShare);
    int64_t too_low = least_ - 1;
    for (int search = 0; search < kMostTieSearches; ++search) {
      const int64_t top = Top();
      const double share = searches_.Left() - reserve;
      if (top - 1 <= too_low || share <= 0) break;
      const int64_t limit =
          search % 2 == 0 ? top - 1 : top - 1 - (top - 1 - too_low) / 2;
      SHARDLENS_RETURN_IF_ERROR(
          searches_.Search(limit, share, [&](Total cost, Total bound) {
            return cost <= optimum || bound > optimum;
          }));
      if (Top() == top) too_low = limit;
    }
    return absl::OkStatus();
  }

  // Whether the point below `index` had more room than its plan could use.
  bool OnPlateau(size_t index) const {
    if (index < 2) return false;
    const Result below = searches_.At(limits_[index - 1]);
    return below.has_plan() && below.peak_usage <= limits_[index - 2];
  }

  // Takes the longest run of open points that have had no search, and searches
  // its middle. On a plateau it takes the top, whose bound may close them all.
  absl::Status SearchEachPoint() {
    while (searches_.Left() > 0) {
      int due = 0;
      size_t run = 0;
      size_t longest = 0;
      size_t next = 0;
      size_t last = 0;
      for (size_t i = 0; i < limits_.size(); ++i) {
        run = !shares_.contains(limits_[i]) && IsOpen(limits_[i]) ? run + 1 : 0;
        due += run > 0 ? 1 : 0;
        if (run > longest) {
          longest = run;
          next = i - run / 2;
          last = i;
        }
      }
      if (due == 0) break;
      if (OnPlateau(last + 1 - longest)) next = last;
      SHARDLENS_RETURN_IF_ERROR(
          SearchPoint(limits_[next], searches_.Left() / due));
    }
    return absl::OkStatus();
  }

  // Points that ran out of their share get another search, if it can be longer.
  // A point that must pay forbidden costs is not worth one.
  absl::Status SpendWhatIsLeft() {
    Limits cut_off;
    for (const int64_t limit : limits_) {
      const Result point = searches_.At(limit);
      if ((point.stop_reason == StopReason::kTimeLimit ||
           point.stop_reason == StopReason::kWorkLimit) &&
          point.lower_bound < kForbiddenCost / 2) {
        cut_off.push_back(limit);
      }
    }
    for (; !cut_off.empty(); cut_off.pop_back()) {
      const double share =
          searches_.Left() / static_cast<double>(cut_off.size());
      const auto last = shares_.find(cut_off.back());
      if (share > (last == shares_.end() ? 0 : last->second) &&
          IsOpen(cut_off.back())) {
        SHARDLENS_RETURN_IF_ERROR(SearchPoint(cut_off.back(), share));
      }
    }
    return absl::OkStatus();
  }

  const problem::CheckedProblem& checked_;
  const CurveOptions& options_;
  SharedSearches searches_;
  const int64_t least_;
  Limits limits_;
  // For each point that has had a search, the share of its last.
  std::map<int64_t, double> shares_;
};

absl::Status CheckCurveOptions(const Problem& problem,
                               const CurveOptions& options) {
  // Each search checks the others, but is given only shares of these.
  if (!(options.search.time_limit >= 0 &&
        options.search.work_limit.value_or(0) >= 0)) {
    return absl::InvalidArgumentError(
        "the time and work limits must be 0 or more");
  }
  const size_t count =
      options.limits.empty() ? options.point_count : options.limits.size();
  if (count > kMostCurvePoints || (options.limits.empty() && count < 2)) {
    return absl::InvalidArgumentError(
        absl::StrCat("a curve has 2 to ", kMostCurvePoints, " points"));
  }
  // The lowest limit is the one that a rule may not suit.
  Rules rules = options.search.rules;
  rules.usage_limit_factor.reset();
  rules.usage_limit =
      options.limits.empty() ? 0 : std::ranges::min(options.limits);
  return problem::CheckedProblem::Make(problem, rules).status();
}

}  // namespace
}  // namespace shardlens::questions

namespace shardlens {

absl::StatusOr<Curve> SolveCurve(const Problem& problem,
                                 const CurveOptions& options) {
  SHARDLENS_RETURN_IF_ERROR(questions::CheckCurveOptions(problem, options));
  SHARDLENS_ASSIGN_OR_RETURN(
      const problem::CheckedProblem checked,
      problem::CheckedProblem::Make(problem, options.search.rules));
  return questions::CurveSolver(checked, options).Run();
}

}  // namespace shardlens
