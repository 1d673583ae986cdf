// iopddl PROBLEM [SECONDS] [flags]: prints the cheapest plan found.

#include "cli/mains.h"

int main(int argc, char** argv) {
  return shardlens::cli::SolverMain(argc, argv);
}
