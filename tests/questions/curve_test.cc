#include <cmath>
#include <cstdint>
#include <stop_token>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "questions/every_plan.h"
#include "shardlens/questions.h"
#include "support/random_problem.h"

namespace shardlens {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

Rules AtLimit(Rules rules, Total limit) {
  rules.usage_limit = static_cast<int64_t>(limit);
  rules.usage_limit_factor.reset();
  return rules;
}

std::vector<Total> LimitsOf(const Curve& curve) {
  std::vector<Total> limits;
  for (const Result& point : curve.points)
    limits.push_back(point.usage_limit.value());
  return limits;
}

// Every plan is valid, and neither cost nor bound rises with the limit.
void ExpectConsistent(const Problem& problem, const Curve& curve) {
  const Result* lower = nullptr;
  for (const Result& point : curve.points) {
    ASSERT_TRUE(point.has_plan());
    const Evaluation counted =
        Evaluate(problem, point.plan, AtLimit({}, point.usage_limit.value()))
            .value();
    EXPECT_TRUE(counted.valid());
    EXPECT_EQ(counted.cost, point.cost);
    EXPECT_LE(point.lower_bound, point.cost);
    if (lower != nullptr) {
      EXPECT_LE(point.cost, lower->cost);
      EXPECT_LE(point.lower_bound, lower->lower_bound);
    }
    lower = &point;
  }
}

TEST(CurveTest, EveryPointIsTheOptimumAndTheLastIsWhereTheLimitStopsBinding) {
  for (int seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    const auto [problem, rules] =
        RandomExample(seed, {.most_nodes = 4,
                             .most_strategies = 3,
                             .forbidden = seed % 2 == 0,
                             .negative = seed % 3 == 0,
                             .odd_edges = true,
                             .rules = seed % 4 < 2});
    const Curve curve =
        SolveCurve(problem, {.search = {.threads = 1, .rules = rules}}).value();
    for (const Result& point : curve.points) {
      const Rules limited = AtLimit(rules, point.usage_limit.value());
      const std::optional<BestPlan> best = BestOfEveryPlan(problem, limited);
      ASSERT_EQ(point.status,
                best ? SolveStatus::kOptimal : SolveStatus::kInfeasible);
      if (!best) continue;
      EXPECT_EQ(point.cost, best->cost);
      const Evaluation counted = Evaluate(problem, point.plan, limited).value();
      EXPECT_TRUE(counted.valid());
      EXPECT_EQ(counted.cost, point.cost);
    }
    if (const auto unlimited =
            BestOfEveryPlan(problem, AtLimit(rules, INT64_MAX))) {
      EXPECT_EQ(curve.points.back().usage_limit, unlimited->peak);
    }
  }
}

TEST(CurveTest, EquallyCheapPlansDoNotStretchTheRange) {
  ProblemBuilder builder;
  builder.AddNode({0, 1}, {5, 5, 5, 9}, {9000, 1000, 4000, 100});
  const Curve curve =
      SolveCurve(builder.Build().value(), {.search = {.threads = 1}}).value();
  EXPECT_THAT(LimitsOf(curve),
              ElementsAre(100, 200, 300, 400, 500, 600, 700, 800, 900, 1000));
}

TEST(CurveTest, SortsGivenLimitsAndExplainsThoseThatNothingFits) {
  ProblemBuilder builder;
  builder.SetName("<script>");
  builder.AddNode({0, 1}, {5, 9}, {8, 4});
  const Problem problem = builder.Build().value();
  const Curve curve =
      SolveCurve(problem, {.limits = {8, 3, 5, 8}, .search = {.threads = 1}})
          .value();
  ASSERT_THAT(LimitsOf(curve), ElementsAre(3, 5, 8));
  EXPECT_EQ(curve.points[0].status, SolveStatus::kInfeasible);
  EXPECT_NE(curve.points[0].explanation, "");
  EXPECT_EQ(curve.points[1].cost, 9);
  EXPECT_EQ(curve.points[2].cost, 5);
  EXPECT_THAT(HtmlReport(problem, curve), HasSubstr("<svg"));
  EXPECT_THAT(HtmlReport(problem, curve), Not(HasSubstr("<script>")));
}

TEST(CurveTest, OneWorkLimitCoversAllPointsAndRepeats) {
  const Problem problem = HardProblem(1, 40);
  const CurveOptions options = {
      .search = {.time_limit = INFINITY, .work_limit = 0.02, .threads = 1}};
  const Curve curve = SolveCurve(problem, options).value();
  ASSERT_EQ(curve.points.size(), 10);
  ExpectConsistent(problem, curve);
  EXPECT_LT(curve.work, 0.03);
  const Curve again = SolveCurve(problem, options).value();
  for (int i = 0; i < 10; ++i)
    EXPECT_EQ(again.points[i].plan, curve.points[i].plan);
}

TEST(CurveTest, WithNoTimeOrAfterAStopEveryPointStillHasAPlan) {
  const Problem problem = HardProblem(2, 40);
  std::stop_source stop;
  stop.request_stop();
  for (const Options& search :
       {Options{.time_limit = 0}, Options{.stop_token = stop.get_token()}}) {
    const Curve curve = SolveCurve(problem, {.search = search}).value();
    EXPECT_EQ(curve.points.size(), 10);
    ExpectConsistent(problem, curve);
  }
}

TEST(CurveTest, AStopAfterAnySearchLeavesAPlanAtEveryPoint) {
  const Problem problem = HardProblem(3, 20);
  for (int allowed = 1; allowed < 6; ++allowed) {
    // The first searches use up the work, or a stop request comes between two.
    std::stop_source stop;
    int searches = 0;
    CurveOptions options = {
        .search = {.work_limit = 1e-5 * allowed, .threads = 1}};
    ExpectConsistent(problem, SolveCurve(problem, options).value());
    options.search = {
        .work_limit = 0.005, .threads = 1, .stop_token = stop.get_token()};
    options.on_search = [&](std::optional<int64_t>) {
      if (++searches > allowed) stop.request_stop();
    };
    ExpectConsistent(problem, SolveCurve(problem, options).value());
  }
}

TEST(CurveTest, PointsThatOthersSettleTakeNoWork) {
  // A chain, and one large tensor that fits only at the last point.
  ProblemBuilder builder;
  for (int node = 0; node < 18; ++node) {
    builder.AddNode({0, 1}, {100'000, 100'000 + (400'000 >> node)},
                    {100 + node, 1});
    if (node > 0) builder.AddEdge({node - 1, node}, {0, 1, 1, 0});
  }
  builder.AddNode({0, 1}, {0, 1'000'000}, {1'000'000, 1});
  const Problem problem = builder.Build().value();
  const Options search = {.time_limit = INFINITY, .gap = 0.01, .threads = 1};
  const Curve curve = SolveCurve(problem, {.search = search}).value();
  ExpectConsistent(problem, curve);
  double separately = 0;
  for (const Result& point : curve.points) {
    EXPECT_LE(RelativeGap(point.cost, point.lower_bound), search.gap);
    Options alone = search;
    alone.rules = AtLimit({}, point.usage_limit.value());
    separately += Solve(problem, alone).value().work;
  }
  EXPECT_LT(curve.work, 0.8 * separately);
}

TEST(CurveTest, RefusesBadOptions) {
  EXPECT_FALSE(SolveCurve(Problem(), {.point_count = 1}).ok());
  EXPECT_FALSE(SolveCurve(Problem(), {.point_count = -1}).ok());
  EXPECT_FALSE(SolveCurve(Problem(), {.search = {.time_limit = -1}}).ok());
  EXPECT_FALSE(SolveCurve(Problem(), {.search = {.time_limit = NAN}}).ok());
  EXPECT_FALSE(SolveCurve(Problem(), {.search = {.work_limit = -1}}).ok());
  EXPECT_EQ(SolveCurve(Problem()).value().points.size(), 1);
}

}  // namespace
}  // namespace shardlens
