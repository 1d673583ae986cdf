// What --help and --version print.

#ifndef SHARDLENS_CLI_HELP_H_
#define SHARDLENS_CLI_HELP_H_

#include <string>

#include "cli/arguments.h"

namespace shardlens::cli {

// These end in a newline.
std::string UsageLine(Program program);
std::string HelpText(Program program);
std::string VersionText(Program program);

}  // namespace shardlens::cli

#endif  // SHARDLENS_CLI_HELP_H_
