#include "shardlens/solve.h"

#include <algorithm>
#include <new>
#include <string>

#include "base/status_macros.h"
#include "solver/explain/infeasibility.h"
#include "solver/run/search.h"

namespace shardlens {
namespace solver {
namespace {

// Narrowing down a conflict takes many searches. Together they may work this
// much, and this many times as much as the proof that there is a conflict.
constexpr double kLeastWorkToExplain = 0.3;
constexpr double kWorkToExplainPerProof = 2;

std::string Explain(const problem::CheckedProblem& checked,
                    const Options& options, double proof_work,
                    Terminator& terminator) {
  double work_left = kLeastWorkToExplain + kWorkToExplainPerProof * proof_work;
  const auto decide = [&](const problem::CheckedProblem& narrower) {
    const Options quiet = {
        .time_limit = std::max(0.0, options.time_limit - terminator.Seconds()),
        .work_limit = std::max(0.0, work_left),
        .stop_token = options.stop_token};
    Terminator own(quiet);
    const Result result = Search(narrower, quiet, {}, own);
    work_left -= result.work;
    return result.status;
  };
  const auto should_stop = [&] {
    return work_left <= 0 || terminator.CheckClock();
  };
  return ExplainInfeasibility(checked, {decide, should_stop});
}

absl::StatusOr<Result> SolveOrThrow(const Problem& problem,
                                    const Options& options) {
  Terminator terminator(options);
  SHARDLENS_ASSIGN_OR_RETURN(
      const problem::CheckedProblem checked,
      problem::CheckedProblem::Make(problem, options.rules));
  SHARDLENS_ASSIGN_OR_RETURN(const Settings settings,
                             ResolveOptions(checked, options));
  Result result = Search(checked, options, settings, terminator);
  if (result.status == SolveStatus::kInfeasible) {
    result.explanation = Explain(checked, options, result.work, terminator);
  }
  result.seconds = terminator.Seconds();
  return result;
}

}  // namespace
}  // namespace solver

absl::StatusOr<Result> Solve(const Problem& problem, const Options& options) {
  try {
    return solver::SolveOrThrow(problem, options);
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("out of memory");
  }
}

}  // namespace shardlens
