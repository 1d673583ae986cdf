// Finds out before a long search whether its results could be saved.

#ifndef SHARDLENS_CLI_OUTPUT_PATHS_H_
#define SHARDLENS_CLI_OUTPUT_PATHS_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "cli/argument.h"

namespace shardlens::cli {

// Whether both paths lead to one file, by whatever links. It need not exist.
bool IsSameFile(const std::string& first, const std::string& second);

// Fails if an output cannot be written, or would replace an input or another
// output.
absl::Status CheckOutputPaths(const std::vector<Argument>& arguments);

}  // namespace shardlens::cli

#endif  // SHARDLENS_CLI_OUTPUT_PATHS_H_
