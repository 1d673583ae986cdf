// The arguments that name a problem and add rules to it.

#ifndef SHARDLENS_CLI_RULE_FLAGS_H_
#define SHARDLENS_CLI_RULE_FLAGS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "cli/argument.h"
#include "shardlens/problem.h"
#include "shardlens/rules.h"

namespace shardlens::cli {

// The required positional PROBLEM.
Argument ProblemInput(std::string& path);
// --report FILE, for the page about one plan.
Argument PlanReportOutput(std::string& path);

// --pin, --forbid, --usage-limit, --strict and --overbudget-cost. Names and
// units mean nothing until the problem is read, so the text waits here.
class RuleFlags {
 public:
  // The rows store into this object.
  std::vector<Argument> Arguments();

  // Fails if a rule does not suit `problem`.
  absl::StatusOr<Rules> For(const Problem& problem) const;

 private:
  Rules rules_;
};

}  // namespace shardlens::cli

#endif  // SHARDLENS_CLI_RULE_FLAGS_H_
