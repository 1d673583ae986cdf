#include <gtest/gtest.h>

#include "shardlens/solve.h"
#include "support/random_problem.h"

namespace shardlens::solver {
namespace {

TEST(StallLimitTest, WaitsForTheFirstGoodPlan) {
  const Problem problem = HardProblem(1, 200);
  const Result unsearched = Solve(problem, {.work_limit = 0}).value();
  const Result result = Solve(problem, {.threads = 1, .stall = 1e-9}).value();
  EXPECT_EQ(result.stop_reason, StopReason::kStall);
  EXPECT_LT(result.cost, unsearched.cost);
  EXPECT_GT(result.lower_bound, unsearched.lower_bound);
}

}  // namespace
}  // namespace shardlens::solver
