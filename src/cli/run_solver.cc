// iopddl: read, search, print, save.

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <future>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "cli/console.h"
#include "cli/describe.h"
#include "cli/interrupt.h"
#include "cli/output_paths.h"
#include "cli/program.h"
#include "cli/progress_display.h"
#include "cli/stopwatch.h"
#include "cli/time_budget.h"
#include "io/atomic_file.h"
#include "problem/rules.h"
#include "shardlens/export.h"
#include "shardlens/io.h"
#include "shardlens/report.h"
#include "shardlens/summary.h"

namespace shardlens::cli {
namespace {

constexpr std::chrono::milliseconds kExportPoll(10);

// For a failure to read the inputs or to accept the options.
int ExitStatus(const absl::Status& failure) {
  return absl::IsResourceExhausted(failure) || absl::IsInternal(failure)
             ? kExitFailure
             : kExitBadInput;
}

bool Succeeded(const absl::Status& status) {
  return Check(Program::kSolver, status);
}

class SolverRun {
 public:
  explicit SolverRun(const Arguments& arguments)
      : arguments_(arguments), options_(arguments.options) {
    options_.stop_token = interrupts_.token();
  }

  int Run() {
    if (const absl::Status read = ReadInputs(); !Succeeded(read)) {
      return ExitStatus(read);
    }
    const std::shared_future<absl::Status> exported = BeginExport();
    if (AwaitExport(exported) && !Succeeded(exported.get())) {
      return kExitFailure;
    }
    const absl::StatusOr<Result> result = Search();
    if (!Succeeded(result.status())) return ExitStatus(result.status());
    // The plan goes out first, and no failure holds back what follows it.
    bool ok = Succeeded(Print(*result));
    ok &= Succeeded(SaveSummary(*result));
    ok &= Succeeded(SaveReport(*result));
    if (exported.valid()) ok &= Succeeded(exported.get());
    return ok ? kExitSuccess : kExitFailure;
  }

 private:
  absl::Status ReadInputs() {
    // A read may block for ever on a pipe, so a signal cannot wait for it.
    const std::stop_callback on_signal(interrupts_.token(),
                                       [this] { ExitWithoutProblem(); });
    if (arguments_.plan_path) {
      absl::StatusOr<Plan> start = ReadPlan(*arguments_.plan_path);
      if (!start.ok()) return start.status();
      options_.start = *std::move(start);
    }
    absl::StatusOr<Problem> problem = ReadProblem(arguments_.problem_path);
    if (!problem.ok()) return problem.status();
    problem_ = *std::move(problem);
    return CheckRules(problem_, options_.rules).status();
  }

  // Runs on the signal thread, while the main thread is still reading.
  [[noreturn]] void ExitWithoutProblem() const {
    Result result;
    result.stop_reason = StopReason::kInterrupted;
    result.explanation = "interrupted before the problem was read";
    result.seconds = clock_.seconds();
    bool ok = Succeeded(Print(result));
    // A summary that holds the start is worth more than an empty one.
    const bool would_lose_start =
        arguments_.plan_path && arguments_.json_path &&
        IsSameFile(*arguments_.plan_path, *arguments_.json_path);
    if (!would_lose_start) ok &= Succeeded(SaveSummary(result));
    std::_Exit(ok ? kExitSuccess : kExitFailure);
  }

  // Not valid if no export was asked for.
  std::shared_future<absl::Status> BeginExport() const {
    if (!arguments_.export_path) return {};
    return std::async(std::launch::async, [this] {
      return WriteMps(problem_, options_.rules, *arguments_.export_path);
    });
  }

  // Whether an export has ended. A large one must not hold the plan back past a
  // signal or the time limit, so it is then left to finish alongside.
  bool AwaitExport(const std::shared_future<absl::Status>& exported) const {
    while (exported.valid() && !options_.stop_token.stop_requested() &&
           SearchSeconds(arguments_, problem_, clock_.seconds()) > 0) {
      if (exported.wait_for(kExportPoll) == std::future_status::ready) {
        return true;
      }
    }
    return false;
  }

  // Times in the result count from the start of the process.
  absl::StatusOr<Result> Search() const {
    Options options = options_;
    std::optional<ProgressDisplay> display;
    if (!arguments_.quiet) {
      display.emplace(clock_);
      options.on_progress = [&](const Progress& now) { display->Update(now); };
    }
    const double began = clock_.seconds();
    options.time_limit = SearchSeconds(arguments_, problem_, began);
    absl::StatusOr<Result> result = Solve(problem_, options);
    if (result.ok()) {
      result->seconds = clock_.seconds();
      for (Progress& point : result->history) point.seconds += began;
    }
    return result;
  }

  absl::Status Print(const Result& result) const {
    std::string notes = arguments_.quiet ? "" : DescribeResult(result);
    for (const std::string& warning : result.warnings) {
      absl::StrAppend(&notes, "iopddl: warning: ", warning, "\n");
    }
    if (!result.has_plan()) {
      absl::StrAppend(&notes, "iopddl: no plan: ", result.explanation, "\n");
    }
    absl::Status status = PrintOutput(
        FormatPlan(result.has_plan() ? result.plan : Plan()) + "\n");
    PrintNote(notes);
    return status;
  }

  absl::Status SaveSummary(const Result& result) const {
    if (!arguments_.json_path) return absl::OkStatus();
    return io::WriteFileAtomically(*arguments_.json_path, JsonSummary(result));
  }

  absl::Status SaveReport(const Result& result) const {
    if (!arguments_.report_path) return absl::OkStatus();
    const absl::StatusOr<std::string> page =
        HtmlReport(problem_, options_.rules, result);
    if (!page.ok()) return page.status();
    return io::WriteFileAtomically(*arguments_.report_path, *page);
  }

  const Stopwatch clock_;
  const InterruptWatcher interrupts_{{SIGINT, SIGTERM}};
  const Arguments& arguments_;
  Options options_;
  Problem problem_;
};

}  // namespace

int RunSolver(const Arguments& arguments) { return SolverRun(arguments).Run(); }

}  // namespace shardlens::cli
