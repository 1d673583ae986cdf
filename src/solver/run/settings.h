// Checks the user's options, and resolves those that have defaults or names.

#ifndef SHARDLENS_SOLVER_RUN_SETTINGS_H_
#define SHARDLENS_SOLVER_RUN_SETTINGS_H_

#include <string>

#include "absl/status/statusor.h"
#include "problem/checked_problem.h"
#include "shardlens/solve.h"
#include "solver/graph/techniques.h"

namespace shardlens::solver {

struct Settings {
  int threads = 1;
  Techniques techniques;
  // What the user should hear is wrong with the start plan, if anything.
  std::string start_violation;
};

absl::StatusOr<Settings> ResolveOptions(const problem::CheckedProblem& checked,
                                        const Options& options);

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_RUN_SETTINGS_H_
