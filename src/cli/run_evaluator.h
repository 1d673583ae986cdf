// eval: read, recount, give a verdict.

#ifndef SHARDLENS_CLI_RUN_EVALUATOR_H_
#define SHARDLENS_CLI_RUN_EVALUATOR_H_

#include <string>

#include "cli/argument.h"
#include "cli/rule_flags.h"
#include "cli/usage.h"

namespace shardlens::cli {

struct EvaluatorArguments {
  std::string problem_path;
  std::string plan_path = kStandardInput;
  std::string report_path;
  RuleFlags rules;

  // Its rows store into this object.
  Usage Describe();
};

}  // namespace shardlens::cli

#endif  // SHARDLENS_CLI_RUN_EVALUATOR_H_
