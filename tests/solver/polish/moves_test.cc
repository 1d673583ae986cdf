#include "solver/polish/moves.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "solver/polish/knapsack.h"
#include "solver/polish/polisher.h"
#include "solver/polish/region.h"
#include "support/brute_force.h"

namespace shardlens::solver {
namespace {

using ::testing::ElementsAre;

Techniques Only(std::initializer_list<std::string_view> moves) {
  Techniques techniques;
  for (const MoveRow& move : kMoves) {
    if (std::ranges::count(moves, move.name) == 0)
      techniques.Disable(move.name);
  }
  return techniques;
}

Labeling AsLabeling(const Plan& plan) {
  return Labeling(plan.begin(), plan.end());
}

Plan Polish(const ProblemBuilder& builder, const Plan& start,
            const Techniques& techniques, double price = 0,
            int milliseconds = 2) {
  const Graph graph = *NormalGraph({builder.Build().value(), {}});
  Duals duals(graph);
  std::ranges::fill(duals.prices, price);
  base::Random random(1);
  Budget budget;
  Polisher polisher(graph, AsLabeling(start), duals, techniques, random,
                    budget);
  polisher.Run(milliseconds * kTicksPerMillisecond);
  return Plan(polisher.labels().begin(), polisher.labels().end());
}

// All nodes would rather take label 1, but only together.
ProblemBuilder TiedChain(int nodes) {
  ProblemBuilder builder;
  for (NodeId node{0}; node < nodes; ++node) {
    builder.AddNode({}, {1, 0}, {0, 0});
    if (node > 0) builder.AddEdge({node - 1, node}, {0, 100, 100, 0});
  }
  return builder;
}

TEST(MovesTest, FineTuningChangesTwoNodesAndRestructuringMany) {
  EXPECT_EQ(Polish(TiedChain(2), {0, 0}, Only({"fine-tune"})), Plan(2, 1));
  EXPECT_EQ(Polish(TiedChain(9), Plan(9), Only({"fine-tune"})), Plan(9, 0));
  EXPECT_EQ(Polish(TiedChain(9), Plan(9), Only({"restructure"})), Plan(9, 1));
}

TEST(MovesTest, TheExchangeMovesMemoryToWhereItPaysAndEndsOverflow) {
  ProblemBuilder builder;
  for (const int64_t saving : {500, 900, 100})
    builder.AddNode({0, 1}, {saving, 0}, {0, 10});
  builder.SetUsageLimit(10);
  const Techniques both = Only({"fine-tune", "exchange"});
  EXPECT_THAT(Polish(builder, {1, 0, 0}, Only({"fine-tune"}), 60),
              ElementsAre(1, 0, 0));
  EXPECT_THAT(Polish(builder, {1, 0, 0}, both, 60), ElementsAre(0, 1, 0));
  EXPECT_THAT(Polish(builder, {1, 1, 1}, both), ElementsAre(0, 1, 0));
}

TEST(MovesTest, TheGreedyMoveFillsAndRepairsByCostPerByte) {
  ProblemBuilder builder;
  builder.AddNode({0, 1}, {1000, 0}, {0, 10});
  builder.AddNode({0, 1}, {700, 0}, {0, 5});
  builder.AddNode({0, 1}, {600, 0}, {0, 4});
  builder.SetUsageLimit(10);
  for (const Plan& start : {Plan(3, 0), Plan(3, 1)}) {
    EXPECT_THAT(Polish(builder, start, Only({"greedy"}), 1000),
                ElementsAre(0, 1, 1));
  }
}

// Each pair has a time to itself, and its room goes to the wrong node.
TEST(MovesTest, TheExchangeWorksThroughMoreTimesThanItCanWatch) {
  constexpr int kPairs = 200;
  ProblemBuilder builder;
  Plan start;
  for (int time = 0; time < kPairs; ++time) {
    for (const int64_t saving : {500, 900}) {
      builder.AddNode({time, time + 1}, {saving + time, 0}, {0, 10});
      start.push_back(saving == 500 ? 1 : 0);
    }
  }
  builder.SetUsageLimit(10);
  const Plan plan =
      Polish(builder, start, Only({"fine-tune", "exchange"}), 80, 60);
  int mended = 0;
  for (int node = 1; node < 2 * kPairs; node += 2) mended += plan[node];
  EXPECT_GT(mended, kPairs * 3 / 4);
}

TEST(MovesTest, AdoptingKeepsTheBetterHalfOfTheOldPlan) {
  ProblemBuilder builder = TiedChain(3);
  builder.AddNode({}, {0, 1}, {0, 0});
  const Graph graph = *NormalGraph({builder.Build().value(), {}});
  base::Random random(1);
  Budget budget;
  const Techniques techniques;
  Polisher polisher(graph, Labeling(4), Duals(graph), techniques, random,
                    budget);
  polisher.Adopt(Labeling(4, Label(1)), {});
  EXPECT_THAT(polisher.labels(), ElementsAre(1, 1, 1, 0));
  EXPECT_TRUE(polisher.score().cost == graph.Cost(polisher.labels()));
}

TEST(MovesTest, FusionTakesTheBetterHalfOfEachPlan) {
  ProblemBuilder builder = TiedChain(3);
  builder.AddNode({}, {0, 1}, {0, 0});
  const Graph graph = *NormalGraph({builder.Build().value(), {}});
  base::Random random(1);
  Budget budget;
  const Techniques techniques;
  Polisher polisher(graph, Labeling(4), Duals(graph), techniques, random,
                    budget);
  polisher.Fuse(Labeling(4, Label(1)));
  EXPECT_THAT(polisher.labels(), ElementsAre(1, 1, 1, 0));
}

TEST(MovesTest, NoMoveMakesAPlanWorseOrItsScoreWrong) {
  const Techniques techniques;
  for (int seed = 0; seed < 60; ++seed) {
    const std::optional<Graph> graph =
        NormalGraph(RandomExample(seed, {.least_nodes = 15,
                                         .most_nodes = 30,
                                         .most_strategies = 12,
                                         .forbidden = seed % 2 == 0,
                                         .huge = seed % 3 == 0,
                                         .rules = true}));
    if (!graph || graph->node_count() == 0) continue;
    base::Random random(seed);
    Budget budget;
    Polisher polisher(*graph, Labeling(graph->node_count()), Duals(*graph),
                      techniques, random, budget);
    for (int move = 0; move < 30; ++move) {
      const Score before = polisher.score();
      polisher.Run(1);
      ASSERT_TRUE(polisher.score() <= before) << seed;
      ASSERT_TRUE(polisher.score() ==
                  State(*graph, polisher.labels(), budget).score())
          << seed;
    }
  }
}

TEST(EliminatorTest, SolvesWhatTheOrderLeavesFreeExactly) {
  int frozen = 0;
  for (int seed = 0; seed < 60; ++seed) {
    const Graph graph =
        *NormalGraph({HardProblem(seed, 8), {.overbudget_cost = 0}});
    base::Random random(seed);
    Budget budget;
    std::vector<Variable> variables;
    for (const NodeId node : GrowRegion(graph, NodeId(0), 6, random, budget)) {
      variables.push_back({.node = node,
                           .count = random.Between(2, 4),
                           .labels = {Label(0), Label(3), Label(1), Label(2)}});
    }
    EliminationOrder(graph).Arrange(variables, random.Between(2, 9), random,
                                    budget);
    frozen += 6 - static_cast<int>(variables.size());

    Domains domains(graph);
    for (const NodeId node : graph.nodes()) {
      const auto variable = std::ranges::find(variables, node, &Variable::node);
      for (int i = variable == variables.end() ? 1 : variable->count; i < 4;
           ++i) {
        domains.Drop(node, Label(std::array{0, 3, 1, 2}[i]));
      }
    }
    Labeling labels(graph.node_count());
    for (const auto [node, label] :
         Eliminator(graph, FastestKernels()).Solve(variables, labels, budget)) {
      labels[node] = label;
    }
    EXPECT_TRUE(graph.Cost(labels) == BruteForce(domains)) << seed;
  }
  EXPECT_GT(frozen, 10);
}

TEST(EliminatorTest, OrdersAChainOnTwoHubsInLinearWork) {
  constexpr int kNodes = 4000;
  ProblemBuilder builder = TiedChain(kNodes);
  for (int node = 3; node < kNodes; ++node) {
    for (const int hub : {0, 1}) builder.AddEdge({hub, node}, {0, 1, 1, 0});
  }
  const Graph graph = *NormalGraph({builder.Build().value(), {}});
  std::vector<Variable> variables;
  for (const NodeId node : graph.nodes())
    variables.push_back({.node = node, .count = 2});
  base::Random random(1);
  Budget budget;
  EliminationOrder(graph).Arrange(variables, 5, random, budget);
  EXPECT_EQ(variables.size(), kNodes);
  EXPECT_LT(budget.spent(), 500 * kNodes);
}

TEST(KnapsackTest, RespectsRoomAndConflicts) {
  // The first two conflict; the first needs the memory that the last frees.
  const Knapsack knapsack = {.room = {2, 5},
                             .worth = {1, 1},
                             .costs = {-10, -4, -3, 2},
                             .usages = {{6, 1, 0, -4}, {0, 0, 6, 0}},
                             .conflicts = {{1}, {0}, {}, {}}};
  base::Random random(1);
  Budget budget;
  EXPECT_THAT(SolveKnapsack(knapsack, 300, random, budget), ElementsAre(0, 3));
}

TEST(PortfolioTest, ShiftsWorkToWhatPaysAndStarvesNothing) {
  Portfolio portfolio({1, 1, 0});
  std::vector<int> turns(3);
  for (int turn = 0; turn < 100; ++turn) {
    const int next = portfolio.Next();
    ++turns[next];
    portfolio.Record(next, 1000, next == 1 ? 5 : 0);
  }
  EXPECT_THAT(turns, ElementsAre(20, 80, 0));
}

}  // namespace
}  // namespace shardlens::solver
