// The whole of iopddl, eval and shardlens. It includes nothing, so that their
// main files compile at once.

#ifndef SHARDLENS_CLI_MAINS_H_
#define SHARDLENS_CLI_MAINS_H_

namespace shardlens::cli {

// These return the exit status.
int SolverMain(int argc, char** argv);
int EvaluatorMain(int argc, char** argv);
int CommandMain(int argc, char** argv);

}  // namespace shardlens::cli

#endif  // SHARDLENS_CLI_MAINS_H_
