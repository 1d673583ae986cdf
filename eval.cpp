// eval PROBLEM [PLAN_FILE] [flags]: checks a plan and counts its cost.

#include "cli/program.h"

int main(int argc, char** argv) {
  namespace cli = shardlens::cli;
  return cli::Main(cli::Program::kEvaluator, argc, argv, cli::RunEvaluator);
}
