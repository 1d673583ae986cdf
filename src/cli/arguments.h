// The command lines of both programs. One table of flags drives parsing,
// validation and the help text.

#ifndef SHARDLENS_CLI_ARGUMENTS_H_
#define SHARDLENS_CLI_ARGUMENTS_H_

#include <optional>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "shardlens/solve.h"

namespace shardlens::cli {

enum class Program { kSolver, kEvaluator };

// The path that stands for standard input.
inline constexpr char kStandardInput[] = "-";

struct Arguments {
  // If either is set, nothing else need be.
  bool help = false;
  bool version = false;

  std::string problem_path;
  // The solver's start, or the plan to evaluate.
  std::optional<std::string> plan_path;
  std::optional<std::string> json_path;
  std::optional<std::string> report_path;
  std::optional<std::string> export_path;
  bool quiet = false;
  // Here `time_limit` counts from the start of the process.
  Options options;
};

// `words` omits the program's own name. Checks all that can be checked without
// opening a file.
absl::StatusOr<Arguments> ParseArguments(Program program,
                                         std::span<const std::string> words);

std::string ProgramName(Program program);

}  // namespace shardlens::cli

#endif  // SHARDLENS_CLI_ARGUMENTS_H_
