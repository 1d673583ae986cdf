#include "cli/help.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "cli/flags.h"
#include "shardlens/version.h"

namespace shardlens::cli {
namespace {

constexpr size_t kLineWidth = 79;
constexpr size_t kLabelWidth = 25;

constexpr char kSolverIntroduction[] = R"(
Picks a strategy for each node so that the plan fits in memory and costs least.
The last line of standard output is the plan, or [] if there is none. Ctrl-C
stops the search and prints the best plan so far.

  PROBLEM                 JSON or gzipped JSON; - is standard input.
  SECONDS                 The time for the whole process (default: 60).

)";

constexpr char kEvaluatorIntroduction[] = R"(
Checks a plan and counts its cost exactly.

  PROBLEM                 JSON or gzipped JSON; - is standard input.
  PLAN_FILE               A solver's output or --json summary (default:
                          standard input).

)";

constexpr char kSolverExitStatus[] = R"(
Exit status: 0 if a plan or [] was printed, 2 for bad input or usage, 1 for any
other failure.
)";

constexpr char kEvaluatorExitStatus[] = R"(
Exit status: 0 if the plan is valid, 1 if it is invalid or missing, 2 for an
unreadable problem, bad usage or any other failure.
)";

// `label` in the left column, and `text` wrapped in the right one.
std::string Entry(const std::string& label, const std::string& text) {
  std::string entry;
  std::string line = "  " + label;
  if (line.size() < kLabelWidth) line.resize(kLabelWidth, ' ');
  for (const absl::string_view word : absl::StrSplit(text, ' ')) {
    if (line.size() + 1 + word.size() > kLineWidth) {
      absl::StrAppend(&entry, line, "\n");
      line.assign(kLabelWidth, ' ');
    }
    absl::StrAppend(&line, " ", word);
  }
  return absl::StrCat(entry, line, "\n");
}

std::string FlagEntries(Program program) {
  std::string entries;
  for (const Flag& flag : Flags()) {
    if (!flag.AppliesTo(program)) continue;
    std::string label = flag.name;
    if (flag.value_name != nullptr) {
      absl::StrAppend(&label, " ", flag.value_name);
    }
    entries += Entry(label, flag.help);
  }
  return entries;
}

}  // namespace

std::string UsageLine(Program program) {
  return program == Program::kSolver
             ? "Usage: iopddl PROBLEM [SECONDS] [flags]\n"
             : "Usage: eval PROBLEM [PLAN_FILE] [flags]\n";
}

std::string HelpText(Program program) {
  if (program == Program::kEvaluator) {
    return absl::StrCat(UsageLine(program), kEvaluatorIntroduction,
                        FlagEntries(program), kEvaluatorExitStatus);
  }
  const std::vector<std::string> techniques(TechniqueNames().begin(),
                                            TechniqueNames().end());
  return absl::StrCat(
      UsageLine(program), kSolverIntroduction, FlagEntries(program), "\n",
      Entry("Names for --disable:", absl::StrJoin(techniques, ", ")),
      kSolverExitStatus);
}

std::string VersionText(Program program) {
  return absl::StrCat(ProgramName(program), " (shardlens) ", SHARDLENS_VERSION,
                      "\n");
}

}  // namespace shardlens::cli
