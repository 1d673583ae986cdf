// How much of the process's time the search may have.

#ifndef SHARDLENS_CLI_TIME_BUDGET_H_
#define SHARDLENS_CLI_TIME_BUDGET_H_

#include "shardlens/problem.h"

namespace shardlens::cli {

// What a program has to do after its search.
struct Aftermath {
  bool writes_json = false;
  bool writes_report = false;
};

// The time limit for `Solve` when `elapsed` of `limit` seconds are gone. It
// leaves enough to print the plan, write the files asked for, and exit. Never
// negative.
double SearchSeconds(double limit, double elapsed, const Problem& problem,
                     Aftermath aftermath);

}  // namespace shardlens::cli

#endif  // SHARDLENS_CLI_TIME_BUDGET_H_
