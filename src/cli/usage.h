// A program's command line, and the help text that describes it.

#ifndef SHARDLENS_CLI_USAGE_H_
#define SHARDLENS_CLI_USAGE_H_

#include <string>
#include <vector>

#include "cli/argument.h"

namespace shardlens::cli {

inline constexpr int kExitSuccess = 0;
inline constexpr int kExitFailure = 1;
inline constexpr int kExitBadInput = 2;

struct Usage {
  // "iopddl" or "shardlens curve".
  std::string program;
  std::string introduction;
  // Without --help and --version. A row without help is not listed.
  std::vector<Argument> arguments;
  // What follows the program's name in a typical use, if one is shown.
  std::string example;
  // The paragraphs that end the help text.
  std::vector<std::string> closing;
  // For a failure that is not the input's fault.
  int failure_status = kExitFailure;
};

// These end in a newline.
std::string UsageLine(const Usage& usage);
std::string HelpText(const Usage& usage);
std::string VersionText(const std::string& program);
// `label` in the left column, and `text` wrapped in the right one.
std::string HelpEntry(const std::string& label, const std::string& text);

}  // namespace shardlens::cli

#endif  // SHARDLENS_CLI_USAGE_H_
