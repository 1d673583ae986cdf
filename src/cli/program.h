// The two programs, and what they share.

#ifndef SHARDLENS_CLI_PROGRAM_H_
#define SHARDLENS_CLI_PROGRAM_H_

#include "cli/arguments.h"

namespace shardlens::cli {

inline constexpr int kExitSuccess = 0;
// For the evaluator: the plan is invalid or missing.
inline constexpr int kExitFailure = 1;
inline constexpr int kExitBadInput = 2;

// These return the exit status.
int RunSolver(const Arguments& arguments);
int RunEvaluator(const Arguments& arguments);

// Parses the command line, answers --help and --version, checks the output
// paths, and calls `run`. Reports running out of memory or threads.
int Main(Program program, int argc, char** argv,
         int (*run)(const Arguments& arguments));

}  // namespace shardlens::cli

#endif  // SHARDLENS_CLI_PROGRAM_H_
