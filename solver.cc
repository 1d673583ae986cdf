// iopddl PROBLEM [SECONDS] [flags]: prints the cheapest plan found.

#include "cli/program.h"

int main(int argc, char** argv) {
  namespace cli = shardlens::cli;
  return cli::Main(cli::Program::kSolver, argc, argv, cli::RunSolver);
}
