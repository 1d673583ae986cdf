#include "cli/run_solver.h"

#include <chrono>
#include <cstdlib>
#include <future>
#include <optional>
#include <stop_token>
#include <utility>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "cli/console.h"
#include "cli/describe.h"
#include "cli/inputs.h"
#include "cli/mains.h"
#include "cli/output_paths.h"
#include "cli/program.h"
#include "cli/search_flags.h"
#include "cli/session.h"
#include "cli/time_budget.h"
#include "shardlens/export.h"
#include "shardlens/io.h"
#include "shardlens/report.h"
#include "shardlens/summary.h"

namespace shardlens::cli {
namespace {

constexpr char kSolver[] = "iopddl";

constexpr char kSolverIntroduction[] =
    "Picks a strategy for each node so that the plan fits in memory and costs "
    "least. The last line of standard output is the plan, or [] if there is "
    "none. Ctrl-C stops the search and prints the best plan so far.";

constexpr char kSolverExitStatus[] =
    "Exit status: 0 if a plan or [] was printed and every file was written, 2 "
    "for bad input or usage, 1 for any other failure.";

constexpr std::chrono::milliseconds kExportPoll(10);

class SolverRun {
 public:
  SolverRun(const SolverArguments& arguments, Session& session)
      : arguments_(arguments), session_(session), options_(arguments.options) {}

  absl::Status Run() {
    SHARDLENS_RETURN_IF_ERROR(ReadInputs());
    std::future<absl::Status> exported = BeginExport();
    AwaitExport(exported);
    const absl::StatusOr<Result> result = Search();
    if (!result.ok()) return result.status();
    // The plan goes out first, and no failure holds back what follows it.
    Print(*result, problem_.units());
    if (!arguments_.json_path.empty()) {
      session_.Save(arguments_.json_path, JsonSummary(problem_, *result));
    }
    SaveReport(*result);
    if (exported.valid()) session_.CheckOutput(exported.get());
    return absl::OkStatus();
  }

 private:
  // Whether the summary replaces the start, which is how a run is continued.
  bool Continues() const {
    return !arguments_.start_path.empty() && !arguments_.json_path.empty() &&
           IsSameFile(arguments_.start_path, arguments_.json_path);
  }

  absl::Status ReadInputs() {
    // A read may block for ever on a pipe, so a signal cannot wait for it.
    const std::stop_callback on_signal(session_.stop_token(),
                                       [this] { ExitWithoutProblem(); });
    StartFile start(arguments_.start_path);
    SHARDLENS_RETURN_IF_ERROR(
        start.Read(session_, /*may_be_missing=*/Continues()));
    SHARDLENS_ASSIGN_OR_RETURN(problem_,
                               LoadProblem(arguments_.problem_path, session_));
    SHARDLENS_ASSIGN_OR_RETURN(options_.rules, arguments_.rules.For(problem_));
    SHARDLENS_ASSIGN_OR_RETURN(options_.start, start.For(problem_));
    return absl::OkStatus();
  }

  // Runs on the signal thread, while the main thread is still reading.
  [[noreturn]] void ExitWithoutProblem() const {
    Result result;
    result.stop_reason = StopReason::kInterrupted;
    result.explanation = "interrupted before the problem was read";
    result.seconds = session_.seconds();
    Print(result, Units());
    // A summary that holds the start is worth more than an empty one.
    if (!Continues()) session_.Save(arguments_.json_path, JsonSummary(result));
    std::_Exit(session_.Finish(absl::OkStatus()));
  }

  // Not valid if no export was asked for. If there is no thread to be had, the
  // export waits until the plan is out.
  std::future<absl::Status> BeginExport() const {
    if (arguments_.export_path.empty()) return {};
    return std::async(std::launch::async | std::launch::deferred, [this] {
      return WriteMps(problem_, options_.rules, arguments_.export_path);
    });
  }

  // A large export must not hold the plan back past a signal or the time limit,
  // so it is then left to finish alongside.
  void AwaitExport(const std::future<absl::Status>& exported) const {
    while (exported.valid() && !session_.stop_token().stop_requested() &&
           SecondsLeft() > 0 &&
           exported.wait_for(kExportPoll) == std::future_status::timeout) {
    }
  }

  double SecondsLeft() const {
    return SearchSeconds(options_.time_limit, session_.seconds(), problem_,
                         {.writes_json = !arguments_.json_path.empty(),
                          .writes_report = !arguments_.report_path.empty()});
  }

  // Times in the result count from the start of the process.
  absl::StatusOr<Result> Search() const {
    Options options = session_.Attach(options_, problem_.units());
    options.time_limit = SecondsLeft();
    const double began = session_.seconds();
    absl::StatusOr<Result> result = Solve(problem_, options);
    if (result.ok()) {
      result->seconds = session_.seconds();
      for (Progress& point : result->history) point.seconds += began;
    }
    return result;
  }

  void Print(const Result& result, const Units& units) const {
    session_.Print(FormatPlan(result.has_plan() ? result.plan : Plan()) + "\n");
    if (!arguments_.quiet) PrintNote(DescribeResult(result, units));
    for (const std::string& warning : result.warnings) session_.Warn(warning);
    if (!result.has_plan()) {
      PrintNote(absl::StrCat(kSolver, ": no plan: ", result.explanation, "\n"));
    }
  }

  void SaveReport(const Result& result) const {
    if (arguments_.report_path.empty()) return;
    const absl::StatusOr<std::string> page =
        HtmlReport(problem_, options_.rules, result);
    session_.CheckOutput(page.status());
    if (page.ok()) session_.Save(arguments_.report_path, *page);
  }

  const SolverArguments& arguments_;
  Session& session_;
  Options options_;
  Problem problem_;
};

int RunSolver(const Words& words) {
  SolverArguments arguments;
  if (const std::optional<int> status =
          ReadCommandLine(arguments.Describe(), words)) {
    return *status;
  }
  Session session(kSolver, arguments.quiet);
  return session.Finish(SolverRun(arguments, session).Run());
}

}  // namespace

Usage SolverArguments::Describe() {
  const std::vector<Argument> files = {
      StartInput(start_path),
      Output("--json FILE",
             "Write the status, cost, bound, plan and history as JSON.",
             json_path)
          .MayReplace("--start"),
      ReportOutput(report_path),
      Output(
          "--export FILE",
          "Write the problem as a MIP in MPS format, then solve it as usual.",
          export_path),
      {"--quiet", "Print no progress or summary. Warnings and errors remain.",
       Switch(quiet)}};
  return {.program = kSolver,
          .introduction = kSolverIntroduction,
          .arguments = std::vector{ProblemInput(problem_path)} +
                       SecondsAndSearchFlags(options) + rules.Arguments() +
                       files,
          .closing = {kSolverExitStatus}};
}

int SolverMain(int argc, char** argv) {
  return Main(kSolver, argc, argv, RunSolver);
}

}  // namespace shardlens::cli
