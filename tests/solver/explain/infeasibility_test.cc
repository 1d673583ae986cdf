#include "solver/explain/infeasibility.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <vector>

#include "problem/checked_problem.h"
#include "shardlens/solve.h"
#include "solver/explain/conflict.h"
#include "solver/explain/premise.h"
#include "solver/explain/premise_problem.h"
#include "support/brute_force.h"
#include "support/random_problem.h"

namespace shardlens::solver {
namespace {

using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

const std::vector<int64_t> kTiedEqual = {0, kForbiddenCost, kForbiddenCost, 0};
const std::vector<int64_t> kTiedUnequal = {kForbiddenCost, 0, 0,
                                           kForbiddenCost};

ProblemBuilder Switches(int count) {
  ProblemBuilder builder;
  for (int node = 0; node < count; ++node)
    builder.AddNode({0, 1}, {0, 1}, {0, 0});
  return builder;
}

std::string WhyInfeasible(const ProblemBuilder& builder, const Rules& rules,
                          double time_limit = 60) {
  const Result result =
      Solve(builder.Build().value(),
            {.time_limit = time_limit, .threads = 1, .rules = rules})
          .value();
  EXPECT_EQ(result.status, SolveStatus::kInfeasible);
  return result.explanation;
}

TEST(ExplainTest, NamesOnlyTheRulesThatLeaveANodeNothing) {
  ProblemBuilder builder = Switches(40);
  builder.SetNodeName(39, "embed");
  builder.SetStrategyNames(39, {"rows", "columns"});
  Rules rules = {.pins = {{38, 0}, {39, 0}, {39, 1}},
                 .pin_sets = {{39, {0, 1}}}};
  for (int node = 0; node < 35; ++node) rules.forbids.push_back({node, 0});
  for (const double time_limit : {0, 60}) {
    EXPECT_EQ(WhyInfeasible(builder, rules, time_limit),
              "node embed has no strategy left under pin embed=rows, pin "
              "embed=columns");
  }
}

TEST(ExplainTest, NamesBothPinsAndTheTiesBetweenThem) {
  ProblemBuilder builder = Switches(40);
  builder.AddEdge({0, 1}, kTiedEqual);
  builder.AddEdge({36, 37}, kTiedEqual);
  builder.AddEdge({37, 38}, kTiedEqual);
  builder.AddEdge({38, 39}, kTiedEqual);
  Rules rules = {.pins = {{36, 0}, {38, 1}}, .strict = true};
  for (int node = 0; node < 35; ++node) rules.forbids.push_back({node, 0});
  EXPECT_EQ(WhyInfeasible(builder, rules),
            "no plan meets all of these: pin 36=0; pin 38=1; the ban on "
            "forbidden costs at edge 1 (nodes 36, 37); the ban on forbidden "
            "costs at edge 2 (nodes 37, 38)");
}

TEST(ExplainTest, NamesAnOddCycleAmongOtherTies) {
  ProblemBuilder builder = Switches(60);
  for (int node = 0; node < 59; ++node)
    builder.AddEdge({node, node + 1}, kTiedEqual);
  builder.AddEdge({30, 32}, kTiedUnequal);
  EXPECT_EQ(WhyInfeasible(builder, {.strict = true}),
            "no plan meets all of these: the ban on forbidden costs at edge 30 "
            "(nodes 30, 31); the ban on forbidden costs at edge 31 (nodes "
            "31, 32); the ban on forbidden costs at edge 59 (nodes 30, 32)");

  const auto checked =
      problem::CheckedProblem::Make(builder.Build().value(), {.strict = true});
  EXPECT_THAT(
      ExplainInfeasibility(checked.value(),
                           {.should_stop = [] { return true; }}),
      AllOf(HasSubstr("before it had narrowed"), Not(HasSubstr("edge"))));
}

TEST(ExplainTest, NamesTheEdgeAndTheTime) {
  ProblemBuilder builder;
  builder.SetUsageLimit(5);
  builder.AddNode({0, 9}, {0, 0}, {1, 9});
  builder.AddNode({3, 5}, {0, 0}, {9, 1});
  builder.AddEdge({0, 1}, kTiedEqual);
  EXPECT_EQ(WhyInfeasible(builder, {.strict = true}),
            "no plan meets all of these: the ban on forbidden costs at edge 0 "
            "(nodes 0, 1); the limit of 5 at time 3");
}

TEST(ExplainTest, NamesTheTimeTheHoldersAndThePinInTheirUnits) {
  ProblemBuilder builder;
  builder.SetUsageLimit(8);
  builder.AddNode({0, 4}, {5, 9}, {3, 2});
  builder.AddNode({2, 6}, {3, 4, 8}, {7, 5, 1});
  const Rules rules = {.pins = {{0, 0}, {1, 0}}};
  EXPECT_EQ(WhyInfeasible(builder, rules),
            "at time 2 the least memory needed is 9, which is 1 over the limit "
            "of 8; heaviest there: node 1 (7), node 0 (2); pin 1=0 adds 6");
  builder.SetUnits({.usage = "GiB"});
  builder.SetNodeName(1, "head");
  EXPECT_THAT(
      WhyInfeasible(builder, rules),
      AllOf(HasSubstr("limit of 8 GiB"), HasSubstr("pin head=0 adds 6 GiB")));
}

bool SomePlanMeets(const problem::CheckedProblem& checked,
                   const Premises& premises) {
  const auto narrower = PremiseProblem(checked, premises).value();
  return BruteForce(Example{narrower.problem(), narrower.rules()}).has_value();
}

// The problem under just the pins and forbids among `premises`.
Example WithRulesOf(Example example, const Premises& premises) {
  Rules& rules = example.rules;
  rules.pins = rules.forbids = {};
  rules.pin_sets = {};
  for (const Premise* premise : premises) {
    const ChoiceSet& choices = premise->choices;
    if (premise->kind == Premise::Kind::kPin) rules.pin_sets.push_back(choices);
    if (premise->kind == Premise::Kind::kForbid) {
      rules.forbids.push_back({choices.node, choices.strategies[0]});
    }
  }
  return example;
}

TEST(ConflictTest, IsInfeasibleAndIrreducibleByBruteForce) {
  const ExplainTools tools = {
      .decide = [](const problem::CheckedProblem& narrower) {
        return BruteForce(Example{narrower.problem(), narrower.rules()})
                   ? SolveStatus::kFeasible
                   : SolveStatus::kInfeasible;
      }};
  int with_edges = 0;
  int with_limits = 0;
  for (int seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    Example example = RandomExample(seed, {.most_nodes = 5,
                                           .most_strategies = 3,
                                           .forbidden = true,
                                           .negative = seed % 4 == 0,
                                           .odd_edges = true,
                                           .rules = true});
    example.rules.strict = seed % 3 != 0;
    const int node = seed % example.problem.node_count();
    example.rules.pin_sets = {
        {node, {example.problem.strategy_count(node) - 1, 0}}};
    const auto checked =
        problem::CheckedProblem::Make(example.problem, example.rules).value();
    if (BruteForce(example) || checked.hard_limit().value_or(0) < 0) continue;

    const std::vector<Premise> all = ListPremises(checked);
    const auto [premises, irreducible] = FindConflict(checked, all, tools);
    ASSERT_TRUE(irreducible);
    ASSERT_FALSE(SomePlanMeets(checked, premises));
    EXPECT_FALSE(BruteForce(WithRulesOf(example, premises)));
    const bool only_rules = premises.back()->kind <= Premise::Kind::kForbid;
    for (const Premise* dropped : premises) {
      Premises rest = premises;
      std::erase(rest, dropped);
      EXPECT_TRUE(SomePlanMeets(checked, rest));
      if (dropped->kind <= Premise::Kind::kForbid && !only_rules) {
        EXPECT_TRUE(BruteForce(WithRulesOf(example, rest)));
      }
      with_edges += dropped->kind == Premise::Kind::kEdgeBan ? 1 : 0;
      with_limits += dropped->kind == Premise::Kind::kLimit ? 1 : 0;
    }
  }
  EXPECT_GT(with_edges, 10);
  EXPECT_GT(with_limits, 10);
}

}  // namespace
}  // namespace shardlens::solver
