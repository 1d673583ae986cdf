#include "solver/run/ban_policy.h"

#include <gtest/gtest.h>

#include <vector>

#include "base/random.h"
#include "shardlens/evaluate.h"
#include "shardlens/solve.h"
#include "solver/run/terminator.h"
#include "support/brute_force.h"

namespace shardlens::solver {
namespace {

// So many forbidden costs that they mostly contradict each other.
Example Contradictory(int seed) {
  base::Random random(seed);
  const auto draw = [&](int count, double forbidden) {
    std::vector<int64_t> costs(count);
    for (int64_t& cost : costs)
      cost = random.Below(50) + (random.Chance(forbidden) ? kForbiddenCost : 0);
    return costs;
  };
  constexpr int kNodes = 7;
  ProblemBuilder builder;
  for (int node = 0; node < kNodes; ++node)
    builder.AddNode({0, 1}, draw(2, 0.2), draw(2, 0));
  for (int edge = random.Between(4, 10); edge > 0; --edge) {
    std::vector<int> nodes(random.Chance(0.8) ? 2 : random.Between(1, 4));
    for (int& node : nodes) node = random.Below(kNodes);
    builder.AddEdge(nodes, draw(1 << nodes.size(), 0.45));
  }
  if (seed % 3 == 0) builder.SetUsageLimit(200);
  Rules rules;
  if (seed % 2 == 0) rules.pins = {{0, random.Below(2)}, {1, random.Below(2)}};
  return {builder.Build().value(), rules};
}

bool HasPlanLike(const Graph& graph, const Plan& plan) {
  Domains domains(graph);
  for (NodeId node{0}; node < std::ssize(plan); ++node)
    domains.Fix(node, Label(plan[node]));
  Budget budget;
  return domains.EnforceArcConsistency(budget);
}

TEST(BanPolicyTest, ItsFloorsBoundThePlansThatTheyClaimTo) {
  int several = 0;
  int narrowed = 0;
  for (int seed = 0; seed < 150; ++seed) {
    SCOPED_TRACE(seed);
    const Example example = Contradictory(seed);
    const auto checked =
        *problem::CheckedProblem::Make(example.problem, example.rules);
    BanPolicy bans(checked);
    Budget budget;
    const Graph first = bans.Translate(budget)->graph;
    if (!bans.floor() || Domains(first).EnforceArcConsistency(budget)) continue;
    const Wide bound = bans.LiftContradictions(budget);
    if (bound > kForbiddenCost * 3 / 2) ++several;
    const Graph second = bans.Translate(budget)->graph;
    EXPECT_TRUE(Domains(second).EnforceArcConsistency(budget));
    if (bans.floor()) ++narrowed;
    for (int bits = 0; bits < 1 << 7; ++bits) {
      Plan plan(7);
      for (int node = 0; node < 7; ++node) plan[node] = bits >> node & 1;
      const Evaluation result = *Evaluate(example.problem, plan, example.rules);
      if (!result.valid()) continue;
      ASSERT_GE(
          result.cost,
          Total(HasPlanLike(second, plan) ? bound : bans.floor().value()));
    }
  }
  EXPECT_GT(several, 5);
  EXPECT_GT(narrowed, 30);
}

TEST(BanPolicyTest, EveryWayOfLiftingEndsAtTheOptimum) {
  for (int seed = 0; seed < 150; ++seed) {
    SCOPED_TRACE(seed);
    const Example example = Contradictory(seed);
    const std::optional<Total> optimum = BruteForce(example);
    if (!optimum) continue;
    const Result result =
        *Solve(example.problem, {.threads = 1, .rules = example.rules});
    EXPECT_EQ(result.cost, *optimum);
    EXPECT_EQ(result.lower_bound, *optimum);
  }
}

TEST(BanPolicyTest, PartsThatKeepFindingPlansPutOffTheLifting) {
  const Options options = {.work_limit = 100};
  Terminator terminator(options);
  terminator.BeginSearch(0);
  EXPECT_FALSE(terminator.ShouldLiftBans(50 * kTicksPerSecond));
  terminator.NotePartPlanned();
  EXPECT_FALSE(terminator.ShouldLiftBans(65 * kTicksPerSecond));
  EXPECT_FALSE(terminator.ShouldLiftBans(70 * kTicksPerSecond));
  EXPECT_TRUE(terminator.ShouldLiftBans(80 * kTicksPerSecond));
}

}  // namespace
}  // namespace shardlens::solver
