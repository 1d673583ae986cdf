// `Why`, and the `DiffPlans` that it answers with.

#include <cstdint>
#include <optional>

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "questions/every_plan.h"
#include "questions/plan_editor.h"
#include "shardlens/questions.h"
#include "support/random_problem.h"

namespace shardlens {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;

Example SmallExample(int seed) {
  return RandomExample(seed, {.most_nodes = 5,
                              .most_strategies = 3,
                              .forbidden = seed % 2 == 0,
                              .negative = seed % 3 == 0,
                              .odd_edges = true,
                              .rules = seed % 4 < 2});
}

Plan LastStrategies(const Problem& problem) {
  Plan plan;
  for (int node = 0; node < problem.node_count(); ++node) {
    plan.push_back(problem.strategy_count(node) - 1);
  }
  return plan;
}

// Nodes 0 and 1 like to agree. Node 2 stands alone, and node 3 does not care.
Problem FourNodes() {
  ProblemBuilder builder;
  builder.AddNode({0, 1}, {0, 10}, {5, 1});
  builder.AddNode({0, 1}, {0, 3}, {5, 2});
  builder.AddNode({0, 1}, {0, 40}, {1, 1});
  builder.AddNode({0, 1}, {7, 7, 7}, {1, 1, 1});
  builder.AddEdge({0, 1}, {0, 100, 100, 2});
  return builder.Build().value();
}

TEST(DiffTest, ListsTheLargestEffectFirstAndSharesEdges) {
  const PlanDiff diff =
      DiffPlans(FourNodes(), {0, 0, 1, 0}, {1, 1, 0, 0}).value();
  EXPECT_THAT(diff.changes, ElementsAre(FieldsAre(2, 1, 0, -40, 0),
                                        FieldsAre(0, 0, 1, 11, -4),
                                        FieldsAre(1, 0, 1, 4, -3)));
  EXPECT_EQ(diff.after.peak_usage - diff.before.peak_usage, -7);
  EXPECT_THAT(
      std::string(DiffPlans(FourNodes(), {0, 0, 0, 0}, {0}).status().message()),
      HasSubstr("the second plan"));
}

TEST(DiffTest, TheChangesAddUp) {
  for (int seed = 0; seed < 100; ++seed) {
    const Problem problem = AnyExample(seed).problem;
    const PlanDiff diff =
        DiffPlans(problem, Plan(problem.node_count()), LastStrategies(problem))
            .value();
    Total sum = 0;
    for (const NodeChange& change : diff.changes) sum += change.cost_change;
    EXPECT_EQ(sum, diff.after.cost - diff.before.cost) << seed;
  }
}

TEST(PlanEditorTest, AdoptsOnlyWhatARecountShowsToBeHarmless) {
  int adopted = 0;
  for (int seed = 0; seed < 100; ++seed) {
    const auto [problem, rules] = SmallExample(seed);
    const auto checked = problem::CheckedProblem::Make(problem, rules).value();
    const Plan other = LastStrategies(problem);
    questions::PlanEditor editor(checked, Plan(problem.node_count()));
    const Total ceiling =
        std::max(Evaluate(problem, editor.plan()).value().peak_usage,
                 checked.usage_limit().value_or(INT64_MAX));
    for (int node = 0; node < problem.node_count(); ++node) {
      const Evaluation before = Evaluate(problem, editor.plan()).value();
      Plan tried = editor.plan();
      tried[node] = other[node];
      const Evaluation after = Evaluate(problem, tried).value();
      const bool harmless = checked.Allows(node, other[node]) &&
                            after.cost <= before.cost &&
                            after.forbidden_terms <= before.forbidden_terms &&
                            after.peak_usage <= ceiling;
      ASSERT_EQ(editor.Adopt({&node, 1}, other), harmless) << seed;
      adopted += harmless ? 1 : 0;
    }
  }
  EXPECT_GT(adopted, 50);
}

TEST(WhyTest, GivesTheOptimumUnderTheChoice) {
  for (int seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    auto [problem, rules] = SmallExample(seed);
    const std::optional<BestPlan> best = BestOfEveryPlan(problem, rules);
    if (!best) continue;
    const int node = seed % problem.node_count();
    const int strategy = (best->plan[node] + 1) % problem.strategy_count(node);
    const WhyAnswer answer = Why(problem, best->plan, {{node, {strategy}}},
                                 {.threads = 1, .rules = rules})
                                 .value();
    rules.pins.push_back({node, strategy});
    const std::optional<BestPlan> pinned = BestOfEveryPlan(problem, rules);
    ASSERT_EQ(answer.adapted.has_plan(), pinned.has_value());
    if (!pinned) continue;
    EXPECT_EQ(answer.adapted.cost, pinned->cost);
    EXPECT_TRUE(Evaluate(problem, answer.adapted.plan, rules).value().valid());
    EXPECT_EQ(answer.unrelated_saving, 0);
    EXPECT_THAT(answer.adapted.warnings,
                testing::Each(testing::Not(HasSubstr("repaired"))));
  }
}

TEST(WhyTest, ChangesNothingWithoutNeed) {
  for (const int indifferent : {0, 1, 2}) {
    const WhyAnswer answer =
        Why(FourNodes(), {0, 0, 0, indifferent}, {{0, {1}}}, {.threads = 1})
            .value();
    EXPECT_THAT(answer.adapted.plan, ElementsAre(1, 1, 0, indifferent));
    EXPECT_EQ(answer.unadapted.cost, 117);
    EXPECT_EQ(answer.adapted.cost, 22);
  }
}

TEST(WhyTest, TellsApartWhatAPoorPlanWouldGainAnyway) {
  const WhyAnswer answer =
      Why(FourNodes(), {0, 0, 1, 0}, {{0, {1}}}, {.threads = 1}).value();
  EXPECT_EQ(answer.diff.after.cost - answer.diff.before.cost, 15 - 40);
  EXPECT_EQ(answer.unrelated_saving, 40);
}

TEST(WhyTest, RefusesAPlanOrChoiceThatDoesNotSuit) {
  EXPECT_FALSE(Why(FourNodes(), {0}, {{0, {1}}}).ok());
  EXPECT_FALSE(Why(FourNodes(), {0, 0, 0, 0}, {{0, {2}}}).ok());
  EXPECT_FALSE(Why(FourNodes(), {0, 0, 0, 0}, {{0, {}}}).ok());
}

}  // namespace
}  // namespace shardlens
