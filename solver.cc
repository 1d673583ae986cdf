// iopddl PROBLEM [SECONDS] [flags]: prints the cheapest plan found.

#include "cli/program.h"
#include "cli/run_solver.h"

int main(int argc, char** argv) {
  namespace cli = shardlens::cli;
  return cli::Main("iopddl", argc, argv, cli::RunSolver);
}
