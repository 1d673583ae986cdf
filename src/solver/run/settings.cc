#include "solver/run/settings.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "evaluate/evaluate.h"
#include "solver/options/option_table.h"
#include "solver/run/cores.h"

namespace shardlens::solver {
namespace {

// A start that is partial, or that a pin or forbid rules out, is the ordinary
// way to ask for a change: it is completed and repaired without a word.
absl::StatusOr<std::string> StartViolation(
    const problem::CheckedProblem& checked, Plan start) {
  const bool partial = std::ranges::count(start, kUndecided) > 0;
  std::ranges::replace(start, kUndecided, 0);
  const absl::StatusOr<Evaluation> recount = evaluate::Recount(checked, start);
  if (!recount.ok()) {
    return absl::InvalidArgumentError(
        absl::StrCat("the start plan: ", recount.status().message()));
  }
  for (int node = 0; node < std::ssize(start); ++node) {
    const std::vector<bool>* excluded = checked.Excluded(node);
    if (excluded != nullptr && (*excluded)[start[node]]) return "";
  }
  return partial ? "" : recount->violation;
}

}  // namespace

absl::StatusOr<Settings> ResolveOptions(const problem::CheckedProblem& checked,
                                        const Options& options) {
  SHARDLENS_RETURN_IF_ERROR(CheckOptionRanges(options));
  Settings settings;
  settings.threads = options.threads > 0 ? options.threads : UsableCores();
  for (const std::string& name : options.disable) {
    settings.techniques.Disable(name);
  }
  if (options.start) {
    SHARDLENS_ASSIGN_OR_RETURN(settings.start_violation,
                               StartViolation(checked, *options.start));
  }
  return settings;
}

}  // namespace shardlens::solver
