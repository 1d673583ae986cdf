// The solver's flags: one for each row of its table of options.

#ifndef SHARDLENS_CLI_SEARCH_FLAGS_H_
#define SHARDLENS_CLI_SEARCH_FLAGS_H_

#include <vector>

#include "cli/argument.h"
#include "shardlens/solve.h"

namespace shardlens::cli {

// --time-limit, --threads, --gap and so on. What `options` holds beforehand is
// the default, but --work-limit lifts a time limit that was not given.
std::vector<Argument> SearchFlags(Options& options);

// The same, with the time limit also as the positional SECONDS.
std::vector<Argument> SecondsAndSearchFlags(Options& options);

}  // namespace shardlens::cli

#endif  // SHARDLENS_CLI_SEARCH_FLAGS_H_
