#include "shardlens/solve.h"

#include <chrono>
#include <new>
#include <utility>

#include "absl/strings/str_cat.h"
#include "solver/explain/infeasibility.h"
#include "solver/graph/budget.h"
#include "solver/run/baseline.h"
#include "solver/run/pipeline.h"

namespace shardlens {
namespace {

// Forbidden costs are bans at first, which is what makes real graphs small.
// They become prices only if that leaves no plan, or none good enough.
Verdict Search(Run& run) {
  if (run.incumbent.Satisfied() || run.limits.CheckWork(0) ||
      run.limits.CheckClock()) {
    return Verdict::kStopped;
  }
  try {
    if (run.options.rules.strict) return Attempt(ForbiddenCosts::kBan, run);
    const Verdict verdict = Attempt(ForbiddenCosts::kAvoid, run);
    if (verdict != Verdict::kBansInTheWay) return verdict;
    if (run.incumbent.Satisfied()) return Verdict::kStopped;
    if (!run.hint) run.hint = run.incumbent.plan();
    return Attempt(ForbiddenCosts::kPay, run);
  } catch (const std::bad_alloc&) {
    run.limits.Stop(StopReason::kOutOfMemory);
    return Verdict::kStopped;
  }
}

void DeclareInfeasible(std::string explanation, Result& result) {
  result.status = SolveStatus::kInfeasible;
  result.stop_reason = StopReason::kInfeasible;
  result.explanation = std::move(explanation);
}

void Conclude(Verdict verdict, Run& run, Result& result) {
  run.incumbent.Report(result);
  result.work = static_cast<double>(run.ticks) / kTicksPerSecond;
  result.memory_prices = std::move(run.memory_prices);
  result.stop_reason = run.incumbent.Satisfied().value_or(
      run.limits.reason().value_or(StopReason::kExhausted));
  if (run.limits.reason() == StopReason::kOutOfMemory) {
    result.warnings.emplace_back("out of memory: the search ended early");
  }
  if (result.has_plan()) {
    if (!run.settings.start_violation.empty()) {
      result.warnings.push_back(
          absl::StrCat("the start plan was not valid, and has been repaired: ",
                       run.settings.start_violation));
    }
  } else if (verdict == Verdict::kInfeasible) {
    DeclareInfeasible(
        ExplainBans(run.problem, run.options.rules, run.settings.usage_limit),
        result);
  } else {
    result.explanation =
        "the search stopped before it found a plan without forbidden costs";
  }
}

absl::StatusOr<Result> SolveOrThrow(const Problem& problem,
                                    const Options& options) {
  const auto start = std::chrono::steady_clock::now();
  const absl::StatusOr<Settings> settings = CheckOptions(problem, options);
  if (!settings.ok()) return settings.status();

  Result result;
  result.usage_limit = settings->usage_limit;
  Baseline baseline =
      FindBaseline(problem, options.rules, settings->usage_limit);
  Incumbent incumbent(problem, options, baseline.bound, start);
  if (baseline.infeasibility.empty()) {
    Limits limits(options, start);
    Run run = {problem, options, *settings, limits, incumbent, options.start};
    if (options.start) incumbent.Offer(*options.start);
    incumbent.Offer(baseline.plan);
    Conclude(Search(run), run, result);
  } else {
    DeclareInfeasible(std::move(baseline.infeasibility), result);
  }
  result.seconds = incumbent.Seconds();
  return result;
}

}  // namespace

absl::StatusOr<Result> Solve(const Problem& problem, const Options& options) {
  try {
    return SolveOrThrow(problem, options);
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("out of memory");
  }
}

}  // namespace shardlens
