#include <gtest/gtest.h>

#include <cstdlib>

#include "shardlens/shardlens.h"
#include "support/brute_force.h"
#include "support/shared_files.h"

namespace shardlens::solver {
namespace {

void ExpectTheOptimum(const Example& example, Options options) {
  options.rules = example.rules;
  const Result result = Solve(example.problem, options).value();
  const std::optional<Total> optimum = BruteForce(example);
  if (!optimum) {
    EXPECT_EQ(result.status, SolveStatus::kInfeasible);
    EXPECT_NE(result.explanation, "");
    return;
  }
  ASSERT_EQ(result.status, SolveStatus::kOptimal);
  EXPECT_EQ(result.stop_reason, StopReason::kOptimal);
  EXPECT_EQ(result.cost, *optimum);
  EXPECT_EQ(result.lower_bound, *optimum);
  const Evaluation evaluation =
      Evaluate(example.problem, result.plan, example.rules).value();
  EXPECT_EQ(evaluation.violation, "");
  EXPECT_EQ(evaluation.cost, *optimum);
  for (const Progress& progress : result.history) {
    EXPECT_LE(progress.lower_bound, *optimum);
    EXPECT_GE(progress.cost.value_or(*optimum), *optimum);
  }
}

// $SHARDLENS_SEEDS asks for a longer run.
TEST(OptimumTest, MatchesBruteForce) {
  const char* seeds = std::getenv("SHARDLENS_SEEDS");
  for (int seed = 0; seed < (seeds != nullptr ? std::atoi(seeds) : 3000);
       ++seed) {
    SCOPED_TRACE(seed);
    ExpectTheOptimum(AnyExample(seed), {.threads = 1 + seed / 32 % 3});
  }
}

TEST(OptimumTest, MatchesBruteForceWithEachTechniqueOff) {
  int seed = 0;
  for (const std::string_view name : TechniqueNames()) {
    // Without branching there may be no proof.
    if (name == "branch") continue;
    for (const int end = seed + 64; seed < end; ++seed) {
      SCOPED_TRACE(seed);
      ExpectTheOptimum(AnyExample(seed),
                       {.threads = 1, .disable = {std::string(name)}});
    }
  }
}

TEST(OptimumTest, SolvesAnEdgeOverManyNodes) {
  constexpr int kNodes = 14;
  ProblemBuilder builder;
  std::vector<int> nodes(kNodes);
  for (int& node : nodes) node = builder.AddNode({}, {0, 1}, {0, 0});
  std::vector<int64_t> costs(1 << kNodes, 100);
  costs.back() = 0;
  builder.AddEdge(nodes, costs);
  const Problem problem = builder.Build().value();
  const Result result = Solve(problem).value();
  EXPECT_EQ(result.stop_reason, StopReason::kOptimal);
  EXPECT_EQ(result.lower_bound, kNodes);
  EXPECT_EQ(result.cost, Evaluate(problem, result.plan)->cost);
}

TEST(ContestTest, BoundsStayBelowTheKnownPlans) {
  const std::optional<std::string> folder = SharedPath("contest");
  if (!folder) GTEST_SKIP() << kNoSharedFiles;
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  const std::string names = "BG";
#else
  const std::string names = "ABCGKLMNPSUV";
#endif
  for (const char name : names) {
    SCOPED_TRACE(name);
    const Problem problem =
        ReadProblem(*folder + "/asplos-2025-iopddl-" + name + ".json.gz")
            .value();
    const Plan known = ReadPlan(*folder + "/plans/" + name + ".txt.gz").value();
    const Total ceiling = Evaluate(problem, known)->cost;
    const Result result =
        Solve(problem, {.time_limit = 600, .work_limit = 4, .threads = 2})
            .value();
    EXPECT_LE(result.lower_bound, ceiling);
    EXPECT_GT(result.lower_bound, ceiling / 2);
    EXPECT_EQ(result.forbidden_terms, 0);
    if (std::string_view("BGP").find(name) != std::string_view::npos) {
      EXPECT_EQ(result.status, SolveStatus::kOptimal);
      EXPECT_EQ(result.cost, ceiling);
    }
  }
}

}  // namespace
}  // namespace shardlens::solver
