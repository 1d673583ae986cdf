// Checks the user's options, and resolves those that have defaults or names.

#ifndef SHARDLENS_SOLVER_OPTIONS_OPTIONS_H_
#define SHARDLENS_SOLVER_OPTIONS_OPTIONS_H_

#include <optional>

#include "absl/status/statusor.h"
#include "shardlens/solve.h"
#include "solver/graph/techniques.h"

namespace shardlens {

struct Settings {
  int threads = 1;
  Techniques techniques;
  std::optional<Total> usage_limit;
  // What is wrong with the start plan; empty if it is valid or absent.
  std::string start_violation;
};

absl::StatusOr<Settings> CheckOptions(const Problem& problem,
                                      const Options& options);

}  // namespace shardlens

#endif  // SHARDLENS_SOLVER_OPTIONS_OPTIONS_H_
