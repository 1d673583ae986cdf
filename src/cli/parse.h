// Sorts a command line into its rows, with CLI11.

#ifndef SHARDLENS_CLI_PARSE_H_
#define SHARDLENS_CLI_PARSE_H_

#include <vector>

#include "absl/status/statusor.h"
#include "cli/argument.h"

namespace shardlens::cli {

enum class Request { kRun, kHelp, kVersion };

// Stores each value, and checks all that can be checked without opening a file.
// Flags act from left to right, and --help and --version end the reading.
absl::StatusOr<Request> Parse(const std::vector<Argument>& arguments,
                              const Words& words);

}  // namespace shardlens::cli

#endif  // SHARDLENS_CLI_PARSE_H_
