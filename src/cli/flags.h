// Every flag, declared once.

#ifndef SHARDLENS_CLI_FLAGS_H_
#define SHARDLENS_CLI_FLAGS_H_

#include <span>
#include <string>

#include "absl/status/status.h"
#include "cli/arguments.h"

namespace shardlens::cli {

struct Flag {
  enum class Scope { kSolverOnly, kBoth };

  const char* name;
  // What the help text calls the value; null if the flag takes none.
  const char* value_name;
  Scope scope;
  const char* help;
  // Stores the value, or says what was expected instead.
  absl::Status (*apply)(const std::string& value, Arguments& arguments);

  bool AppliesTo(Program program) const {
    return scope == Scope::kBoth || program == Program::kSolver;
  }
};

// In the order of the help text.
std::span<const Flag> Flags();

// Parses a number that is not negative. "inf" is one.
absl::Status ParseAmount(const std::string& text, double& amount);

}  // namespace shardlens::cli

#endif  // SHARDLENS_CLI_FLAGS_H_
