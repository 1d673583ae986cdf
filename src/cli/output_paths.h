// Finds out before a long search whether its results could be saved.

#ifndef SHARDLENS_CLI_OUTPUT_PATHS_H_
#define SHARDLENS_CLI_OUTPUT_PATHS_H_

#include <string>

#include "absl/status/status.h"
#include "cli/arguments.h"

namespace shardlens::cli {

// Whether both paths lead to one file, by whatever links. It need not exist.
bool IsSameFile(const std::string& first, const std::string& second);

// Fails if an output cannot be written, or would replace an input or another
// output. Only --json may replace the start, which is how a run is continued.
absl::Status CheckOutputPaths(const Arguments& arguments);

}  // namespace shardlens::cli

#endif  // SHARDLENS_CLI_OUTPUT_PATHS_H_
