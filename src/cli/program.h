// What the three programs share: how they begin and end.

#ifndef SHARDLENS_CLI_PROGRAM_H_
#define SHARDLENS_CLI_PROGRAM_H_

#include <optional>
#include <string_view>

#include "absl/status/status.h"
#include "cli/argument.h"
#include "cli/usage.h"

namespace shardlens::cli {

// Parses the command line, answers --help and --version, and checks the output
// paths. Returns an exit status unless the work should begin.
std::optional<int> ReadCommandLine(const Usage& usage, const Words& words);

// The input or the usage is to blame for every error but `ResourceExhausted`,
// `Internal` and `Cancelled`.
int ExitStatus(const absl::Status& outcome);

// Calls `run`. If memory or threads run out, says so and returns
// `failure_status`.
int Main(std::string_view program, int argc, char** argv,
         int (*run)(const Words& words), int failure_status = kExitFailure);

}  // namespace shardlens::cli

#endif  // SHARDLENS_CLI_PROGRAM_H_
