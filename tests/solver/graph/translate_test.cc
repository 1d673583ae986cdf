#include "solver/graph/translate.h"

#include <gtest/gtest.h>

#include <numeric>

#include "shardlens/evaluate.h"
#include "support/brute_force.h"

namespace shardlens::solver {
namespace {

TEST(TranslateTest, EveryPlanKeepsItsCostAndVerdict) {
  for (int seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    Example example = RandomExample(seed, {.most_nodes = 4,
                                           .forbidden = true,
                                           .negative = true,
                                           .huge = seed % 2 == 0,
                                           .rules = true});
    example.rules.strict = true;
    const Graph graph = BannedGraph(example);
    ForEachPlan(Domains(graph), [&](const Labeling& labels) {
      const Evaluation expected =
          Evaluate(example.problem, Plan(labels.begin(), labels.end()),
                   example.rules)
              .value();
      const std::optional<Wide> cost = graph.Cost(labels);
      ASSERT_EQ(cost.has_value(), expected.valid());
      EXPECT_TRUE(!cost || Total(*cost) == expected.cost);
    });
  }
}

TEST(TranslateTest, OddEdgesKeepTheOptimum) {
  for (int seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    Example example = RandomExample(seed, {.most_nodes = 3,
                                           .most_strategies = 3,
                                           .forbidden = true,
                                           .odd_edges = true});
    example.rules.strict = true;
    const Graph graph = BannedGraph(example);
    EXPECT_EQ(std::optional<Total>(BruteForce(Domains(graph))),
              BruteForce(example));
  }
}

TEST(TranslateTest, TheBanFloorBoundsEveryBannedPlan) {
  int banned = 0;
  for (int seed = 0; seed < 200; ++seed) {
    const Example example = RandomExample(
        seed,
        {.most_nodes = 4, .forbidden = true, .negative = true, .huge = true});
    Budget budget;
    const auto unlimited =
        *problem::CheckedProblem::Make(example.problem, {.overbudget_cost = 0});
    const Translation avoiding =
        *Translate(unlimited, ForbiddenCosts::kAvoid, budget);
    const Translation paying =
        *Translate(unlimited, ForbiddenCosts::kPay, budget);
    ForEachPlan(Domains(paying.graph), [&](const Labeling& labels) {
      if (avoiding.graph.Cost(labels)) return;
      ++banned;
      EXPECT_TRUE(avoiding.ban_floor.value().Breaking(1) <=
                  paying.graph.Cost(labels).value())
          << seed;
    });
  }
  EXPECT_GT(banned, 1000);
}

TEST(TranslateTest, AWideEdgeKeepsEveryCost) {
  ProblemBuilder builder;
  std::vector<int> nodes;
  for (const size_t count : {3, 1, 2, 4, 2}) {
    const std::vector<int64_t> zeros(count);
    nodes.push_back(builder.AddNode({}, zeros, zeros));
  }
  std::vector<int64_t> costs(48);
  std::iota(costs.begin(), costs.end(), 0);
  builder.AddEdge(nodes, costs);
  const Problem problem = builder.Build().value();
  const Graph graph = BannedGraph({problem, {}});
  int plans = 0;
  ForEachPlan(Domains(graph), [&](const Labeling& labels) {
    const std::optional<Wide> cost = graph.Cost(labels);
    if (!cost) return;
    ++plans;
    const Plan plan(labels.begin(), labels.begin() + problem.node_count());
    EXPECT_EQ(Total(*cost), Evaluate(problem, plan)->cost);
  });
  EXPECT_EQ(plans, 48);
}

TEST(CostTableTest, IsExactAtEveryPrecision) {
  for (const int bits : {3, 23, 24, 25, 61, 62, 63, 64, 95}) {
    for (const int sign : {1, -1}) {
      const Wide large = sign * (Wide{1} << bits);
      const std::vector<Wide> cells = {large - 1,    0, kBanned,
                                       large + sign, 7, large};
      GraphData data;
      data.AddNode(std::vector<Wide>(2));
      data.AddNode(std::vector<Wide>(3));
      data.edges.push_back(
          {NodeId(0), NodeId(1), TablePool().Intern(2, 3, cells)});
      const Graph graph(std::move(data));
      const Arc& arc = graph.arcs(NodeId(0))[0];
      for (int cell = 0; cell < 6; ++cell) {
        const Label row(cell / 3);
        const Label column(cell % 3);
        EXPECT_TRUE(arc.Cost(row, column) == cells[cell]) << bits;
        EXPECT_TRUE(graph.reverse(arc).Cost(column, row) == cells[cell])
            << bits;
      }
    }
  }
}

TEST(TablePoolTest, StoresEqualTablesOnce) {
  const std::vector<Wide> cells = {1, 2, 3, 4, 5, kBanned};
  TablePool pool;
  const CostTablePtr table = pool.Intern(2, 3, cells);
  EXPECT_EQ(pool.Intern(2, 3, cells), table);
  EXPECT_NE(pool.Intern(3, 2, cells), table);
  EXPECT_TRUE(table->has_ban);
  EXPECT_EQ(table->by_row[kLanes + 1], 5);
  EXPECT_EQ(table->by_column[2 * kLanes], 3);
}

}  // namespace
}  // namespace shardlens::solver
