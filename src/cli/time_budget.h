// How much of the process's time the search may have.

#ifndef SHARDLENS_CLI_TIME_BUDGET_H_
#define SHARDLENS_CLI_TIME_BUDGET_H_

#include "cli/arguments.h"
#include "shardlens/problem.h"

namespace shardlens::cli {

// The time limit for `Solve` when `elapsed` seconds are gone. It leaves enough
// to print the plan, write the files asked for, and exit. Never negative.
double SearchSeconds(const Arguments& arguments, const Problem& problem,
                     double elapsed);

}  // namespace shardlens::cli

#endif  // SHARDLENS_CLI_TIME_BUDGET_H_
