// eval PROBLEM [PLAN_FILE] [flags]: checks a plan and counts its cost.

#include "cli/mains.h"

int main(int argc, char** argv) {
  return shardlens::cli::EvaluatorMain(argc, argv);
}
