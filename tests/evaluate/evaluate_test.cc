#include "shardlens/evaluate.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <limits>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "shardlens/io.h"
#include "support/shared_files.h"

namespace shardlens {
namespace {

using ::testing::HasSubstr;

Problem Pair() {
  ProblemBuilder builder;
  builder.SetUsageLimit(9);
  builder.AddNode({0, 3}, {7, 1}, {4, 3});
  builder.AddNode({1, 5}, {2, 6, kForbiddenCost}, {6, 5, 0});
  builder.AddEdge({1, 0}, {10, 20, 30, kForbiddenCost + 1, 50, 60});
  return builder.Build().value();
}

Evaluation Judge(const Plan& plan, const Rules& rules = {}) {
  return Evaluate(Pair(), plan, rules).value();
}

TEST(EvaluateTest, CountsEachPart) {
  const Evaluation result = Judge({0, 1});
  EXPECT_TRUE(result.valid());
  EXPECT_EQ(result.node_cost, 13);
  EXPECT_EQ(result.edge_cost, 30);
  EXPECT_EQ(result.cost, 43);
  EXPECT_EQ(result.peak_usage, 9);
  EXPECT_EQ(result.peak_time, 1);
  EXPECT_EQ(result.usage_limit, Total{9});
  EXPECT_EQ(result.forbidden_terms, 0);
}

TEST(EvaluateTest, ViolationsSayWhereAndByHowMuch) {
  EXPECT_EQ(Judge({0, 0}).violation,
            "usage 10 at time 1 exceeds the limit 9 by 1");
  EXPECT_EQ(Judge({0, 0}).cost, 19);
  EXPECT_EQ(Judge({0, 1}, {.pins = {{0, 0}, {1, 2}}}).violation,
            "node 1 has strategy 1, but is pinned to 2");
  EXPECT_EQ(Judge({0, 1}, {.forbids = {{0, 1}, {1, 1}}}).violation,
            "node 1 has strategy 1, which is forbidden");
  EXPECT_FALSE(Evaluate(Problem(), {}, {.usage_limit = -1}).value().valid());
}

TEST(EvaluateTest, AForbiddenCostIsAPriceUnlessStrict) {
  EXPECT_TRUE(Judge({1, 1}).valid());
  EXPECT_EQ(Judge({1, 1}).forbidden_terms, 1);
  EXPECT_EQ(Judge({1, 1}).first_forbidden_term, "edge 0 (nodes 1, 0)");
  EXPECT_THAT(Judge({1, 2}, {.strict = true}).violation,
              HasSubstr("node 1 (strategy 2)"));
  EXPECT_TRUE(Judge({0, 1}, {.strict = true}).valid());
}

TEST(EvaluateTest, ASoftLimitIsChargedOnce) {
  const Evaluation result =
      Judge({0, 0}, {.usage_limit = 3, .overbudget_cost = 100});
  EXPECT_TRUE(result.valid());
  EXPECT_EQ(result.overbudget_cost, 700);
  EXPECT_EQ(result.cost, 719);
  EXPECT_EQ(Judge({0, 2}, {.overbudget_cost = 100}).overbudget_cost, 0);
}

TEST(EvaluateTest, RefusesWhatIsNoPlan) {
  EXPECT_THAT(Evaluate(Pair(), {0}).status().ToString(),
              HasSubstr("has 1 entry, but the problem has 2 nodes"));
  EXPECT_THAT(Evaluate(Pair(), {0, 3}).status().ToString(),
              HasSubstr("node 1 strategy 3"));
  EXPECT_FALSE(Evaluate(Pair(), {-1, 0}).ok());
  EXPECT_FALSE(Evaluate(Pair(), {0, 0}, {.pins = {{5, 0}}}).ok());
}

TEST(EvaluateTest, TablesAreRowMajorAtAnyArity) {
  ProblemBuilder builder;
  builder.AddNode({}, {0, 0}, {0, 0});
  builder.AddNode({}, {0, 0, 0}, {0, 0, 0});
  builder.AddEdge({0, 1, 0}, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11});
  builder.AddEdge({1}, {0, -100, -200});
  EXPECT_EQ(Evaluate(builder.Build().value(), {1, 1}).value().cost, 9 - 100);
}

TEST(EvaluateTest, TotalsPass64Bits) {
  constexpr int64_t kMin = std::numeric_limits<int64_t>::min();
  constexpr int64_t kMax = std::numeric_limits<int64_t>::max();
  ProblemBuilder builder;
  for (int i = 0; i < 3; ++i) builder.AddNode({kMin, kMax}, {kMin}, {kMax});
  builder.AddNode({kMin, 0}, {0}, {kMin});
  const Evaluation result =
      Evaluate(builder.Build().value(), {0, 0, 0, 0}).value();
  EXPECT_EQ(result.cost, Total{kMin} * 3);
  EXPECT_EQ(result.peak_usage, Total{kMax} * 3);
  EXPECT_EQ(result.peak_time, 0);
}

TEST(EvaluateTest, ThePeakMatchesAScanOfEveryTime) {
  constexpr int kTimes = 8;
  constexpr int kNodes = 6;
  std::mt19937 random(1);
  const auto draw = [&] { return static_cast<int>(random() % kTimes); };
  for (int round = 0; round < 500; ++round) {
    ProblemBuilder builder;
    std::vector<int> in_use(kTimes);
    for (int node = 0; node < kNodes; ++node) {
      const Interval interval = {draw(), draw()};
      const int usage = draw() - 3;
      builder.AddNode(interval, {0}, {usage});
      for (auto t = interval.begin; t < interval.end; ++t) in_use[t] += usage;
    }
    int peak = 0;
    std::optional<int64_t> peak_time;
    for (int time = 0; time < kTimes; ++time) {
      if (in_use[time] <= peak) continue;
      peak = in_use[time];
      peak_time = time;
    }
    const Evaluation result =
        Evaluate(builder.Build().value(), Plan(kNodes)).value();
    ASSERT_EQ(result.peak_usage, peak);
    ASSERT_EQ(result.peak_time, peak_time);
  }
}

TEST(EvaluateTest, ReproducesTheKnownCostsOfContestPlans) {
  const auto table = SharedPath("contest/reference.csv");
  if (!table) GTEST_SKIP() << kNoSharedFiles;
  int checked = 0;
  for (const auto& row : ReadRows(*table, ',')) {
    const auto plan = SharedPath("contest/plans/" + row[0] + ".txt.gz");
    const auto problem =
        SharedPath("contest/asplos-2025-iopddl-" + row[0] + ".json.gz");
    if (!plan || !problem) continue;
    const Evaluation result =
        Evaluate(ReadProblem(*problem).value(), ReadPlan(*plan).value())
            .value();
    EXPECT_EQ(result.violation, "") << row[0];
    EXPECT_EQ(absl::StrFormat("%d", result.cost), row.back()) << row[0];
    ++checked;
  }
  EXPECT_GT(checked, 0);
}

}  // namespace
}  // namespace shardlens
