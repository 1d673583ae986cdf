// eval: read, recount, give a verdict.

#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "cli/console.h"
#include "cli/describe.h"
#include "cli/interrupt.h"
#include "cli/program.h"
#include "io/atomic_file.h"
#include "problem/rules.h"
#include "shardlens/evaluate.h"
#include "shardlens/io.h"
#include "shardlens/report.h"

namespace shardlens::cli {
namespace {

struct Verdict {
  // The plan's figures, if it could be counted at all.
  std::string figures;
  // Why the plan is not valid; empty if it is.
  std::string fault;
};

bool PlanComesFromPipe(const Arguments& arguments) {
  struct stat input = {};
  return arguments.plan_path == kStandardInput &&
         fstat(STDIN_FILENO, &input) == 0 && S_ISFIFO(input.st_mode);
}

Verdict Judge(const Problem& problem, const Rules& rules,
              const absl::StatusOr<Plan>& plan) {
  if (!plan.ok()) return {.fault = std::string(plan.status().message())};
  if (plan->empty() && problem.node_count() > 0) {
    return {.fault = "the plan is missing: [] means that none was found"};
  }
  const absl::StatusOr<Evaluation> evaluation = Evaluate(problem, *plan, rules);
  if (!evaluation.ok()) {
    return {.fault = std::string(evaluation.status().message())};
  }
  return {DescribeEvaluation(*evaluation), evaluation->violation};
}

absl::Status Print(const Verdict& verdict) {
  if (verdict.fault.empty()) {
    return PrintOutput(verdict.figures + "valid: yes\n");
  }
  // Someone who has redirected the output should still see why it failed.
  if (isatty(STDOUT_FILENO) == 0) {
    PrintNote(absl::StrCat("eval: not valid: ", verdict.fault, "\n"));
  }
  return PrintOutput(absl::StrCat(verdict.figures,
                                  "valid: no\nreason: ", verdict.fault, "\n"));
}

absl::Status SaveReport(const Arguments& arguments, const Problem& problem,
                        const Plan& plan) {
  if (!arguments.report_path) return absl::OkStatus();
  const absl::StatusOr<std::string> page =
      HtmlReport(problem, arguments.options.rules, plan);
  if (!page.ok()) return page.status();
  return io::WriteFileAtomically(*arguments.report_path, *page);
}

}  // namespace

int RunEvaluator(const Arguments& arguments) {
  // Ctrl-C reaches both ends of `iopddl | eval`. The solver answers with its
  // best plan, which would be lost if nobody were left to read it.
  std::optional<InterruptWatcher> outlive_first_interrupt;
  if (PlanComesFromPipe(arguments))
    outlive_first_interrupt.emplace(std::vector{SIGINT});

  const Rules& rules = arguments.options.rules;
  const absl::StatusOr<Problem> problem = ReadProblem(arguments.problem_path);
  if (!Check(Program::kEvaluator, problem.status()) ||
      !Check(Program::kEvaluator, CheckRules(*problem, rules).status())) {
    return kExitBadInput;
  }
  const absl::StatusOr<Plan> plan = ReadPlan(*arguments.plan_path);
  const Verdict verdict = Judge(*problem, rules, plan);
  bool ok = Check(Program::kEvaluator, Print(verdict));
  ok &= Check(Program::kEvaluator,
              SaveReport(arguments, *problem, plan.value_or(Plan())));
  if (!ok) return kExitBadInput;
  return verdict.fault.empty() ? kExitSuccess : kExitFailure;
}

}  // namespace shardlens::cli
