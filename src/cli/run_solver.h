// iopddl: read, search, print, save.

#ifndef SHARDLENS_CLI_RUN_SOLVER_H_
#define SHARDLENS_CLI_RUN_SOLVER_H_

#include <string>

#include "cli/argument.h"
#include "cli/rule_flags.h"
#include "cli/usage.h"
#include "shardlens/solve.h"

namespace shardlens::cli {

struct SolverArguments {
  std::string problem_path;
  std::string start_path;
  std::string json_path;
  std::string report_path;
  std::string export_path;
  bool quiet = false;
  // Here `time_limit` counts from the start of the process.
  Options options;
  RuleFlags rules;

  // Its rows store into this object.
  Usage Describe();
};

}  // namespace shardlens::cli

#endif  // SHARDLENS_CLI_RUN_SOLVER_H_
