// eval PROBLEM [PLAN_FILE] [flags]: checks a plan and counts its cost.

#include "cli/program.h"
#include "cli/run_evaluator.h"

int main(int argc, char** argv) {
  namespace cli = shardlens::cli;
  return cli::Main("eval", argc, argv, cli::RunEvaluator, cli::kExitBadInput);
}
