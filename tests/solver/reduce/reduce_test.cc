#include "solver/reduce/reduce.h"

#include <gtest/gtest.h>

#include "base/random.h"
#include "solver/reduce/contract.h"
#include "solver/reduce/dominance.h"
#include "solver/reduce/followers.h"
#include "solver/reduce/split.h"
#include "solver/reduce/twins.h"
#include "support/brute_force.h"

namespace shardlens::solver {
namespace {

constexpr int kSeeds = 400;

Example Draw(int seed) {
  return RandomExample(seed, {.least_nodes = 3,
                              .forbidden = seed % 4 != 0,
                              .negative = seed % 3 == 0,
                              .huge = seed % 5 == 0,
                              .rules = seed % 7 < 2});
}

TEST(ReduceTest, DominanceKeepsTheOptimum) {
  int dropped = 0;
  for (int seed = 0; seed < kSeeds; ++seed) {
    const std::optional<Graph> graph = NormalGraph(Draw(seed));
    if (!graph) continue;
    Domains domains(*graph);
    Budget budget;
    Dominance().Drop(domains, budget);
    dropped += graph->total_labels() - domains.total_size();
    EXPECT_TRUE(BruteForce(domains) == BruteForce(Domains(*graph))) << seed;
  }
  EXPECT_GT(dropped, 100);
}

// Covers the time axis too: a point dropped wrongly lets an overflow through.
TEST(ReduceTest, MergingKeepsTheOptimumAndEveryPlansCost) {
  int merged = 0;
  for (int seed = 0; seed < kSeeds; ++seed) {
    const Graph graph = BannedGraph(Draw(seed));
    Domains domains(graph);
    Budget budget;
    if (!domains.EnforceArcConsistency(budget)) continue;
    const Postsolve postsolve = FindFollowers(domains, /*merge=*/true, budget);
    merged += FindFollowers(domains, /*merge=*/false, budget).new_count() -
              postsolve.new_count();
    const Graph smaller = *Contract(graph, postsolve, budget);
    ForEachPlan(Domains(smaller), [&](const Labeling& labels) {
      ASSERT_TRUE(smaller.Cost(labels) == graph.Cost(postsolve.ToOld(labels)))
          << seed;
      ASSERT_EQ(postsolve.ToNew(postsolve.ToOld(labels)), labels);
    });
    EXPECT_TRUE(BruteForce(Domains(smaller)) == BruteForce(Domains(graph)))
        << seed;
  }
  EXPECT_GT(merged, 30);
}

TEST(ReduceTest, TheWholeLoopKeepsTheOptimum) {
  for (int seed = 0; seed < kSeeds; ++seed) {
    const Graph graph = BannedGraph(Draw(seed));
    Budget budget;
    const std::optional<Reduced> reduced = Reduce(Domains(graph), {}, budget);
    const std::optional<Wide> optimum = BruteForce(Domains(graph));
    if (!reduced) {
      EXPECT_FALSE(optimum.has_value()) << seed;
      continue;
    }
    EXPECT_TRUE(BruteForce(Domains(reduced->graph)) == optimum) << seed;
    ForEachPlan(Domains(reduced->graph), [&](const Labeling& labels) {
      ASSERT_TRUE(reduced->graph.Cost(labels) ==
                  graph.Cost(reduced->postsolve.ToOld(labels)))
          << seed;
    });
  }
}

// Copies of one node on two others. Some copies differ in one respect, which a
// rule that relies on likeness must notice. Usages share a divisor.
Graph NearTwins(int seed) {
  base::Random random(seed);
  const int labels = random.Between(2, 3);
  const auto draw = [&](int count, int unit) {
    std::vector<int64_t> numbers(count);
    for (int64_t& number : numbers) number = int64_t{unit} * random.Below(9);
    return numbers;
  };
  ProblemBuilder builder;
  for (int hub = 0; hub < 2; ++hub)
    builder.AddNode({0, 3}, draw(2, 1), draw(2, 4));
  const std::vector<int64_t> costs = draw(labels, 2);
  const std::vector<int64_t> usages = draw(labels, 4);
  const std::vector<int64_t> table = draw(2 * labels, 1);
  for (int copy = 0; copy < 4; ++copy) {
    const int odd = random.Below(12);
    const int node = builder.AddNode(odd == 0 ? Interval{1, 3} : Interval{0, 2},
                                     odd == 1 ? draw(labels, 2) : costs,
                                     odd == 2 ? draw(labels, 3) : usages);
    if (seed % 3 == 0) continue;
    builder.AddEdge({odd == 3 ? 1 : 0, node},
                    odd == 4 ? draw(2 * labels, 1) : table);
  }
  builder.SetUsageLimit(random.Between(60, 130));
  Rules rules;
  if (seed % 5 == 0) rules.overbudget_cost = 1;
  return BannedGraph({builder.Build().value(), rules});
}

TEST(ReduceTest, LikenessAndDivisorsKeepTheOptimum) {
  int joined = 0;
  for (int seed = 0; seed < kSeeds; ++seed) {
    SCOPED_TRACE(seed);
    const Graph graph = NearTwins(seed);
    const std::optional<Wide> optimum = BruteForce(Domains(graph));
    Budget budget;
    const std::optional<Reduced> reduced = Reduce(Domains(graph), {}, budget);
    EXPECT_TRUE((reduced ? BruteForce(Domains(reduced->graph))
                         : std::nullopt) == optimum);

    const Graph normal =
        *Contract(graph, FindFollowers(Domains(graph), false, budget), budget);
    const std::optional<Postsolve> twins = JoinTwins(normal, budget);
    if (!twins) continue;
    ++joined;
    const Graph smaller = *Contract(normal, *twins, budget);
    EXPECT_TRUE(BruteForce(Domains(smaller)) == optimum);
  }
  EXPECT_GT(joined, kSeeds / 2);
}

TEST(ReduceTest, RoundsACapacityDownToAMultipleOfItsUsages) {
  ProblemBuilder builder;
  for (int node = 0; node < 4; ++node)
    builder.AddNode({0, 1}, {node + 1, 0}, {4, 12});
  builder.SetUsageLimit(16 + 21);
  EXPECT_TRUE(NormalGraph({builder.Build().value(), {}})->capacity(0) == 16);
}

TEST(ReduceTest, EqualStructureSharesOneTableInEitherOrder) {
  ProblemBuilder builder;
  for (int node = 0; node < 4; ++node) builder.AddNode({}, {node, 0}, {0, 0});
  builder.AddEdge({0, 1}, {1, 5, 9, 2});
  builder.AddEdge({3, 2}, {1, 5, 9, 2});
  const Graph graph = *NormalGraph({builder.Build().value(), {}});
  EXPECT_EQ(graph.data().edges[0].table, graph.data().edges[1].table);
}

TEST(ReduceTest, MergingLeavesTablesSmall) {
  constexpr int kWide = 1000;
  ProblemBuilder builder;
  std::vector<int64_t> follows;
  for (int label = 0; label < kWide; ++label) {
    follows.push_back(label % 2 == 0 ? 0 : kForbiddenCost);
    follows.push_back(label % 2 == 0 ? kForbiddenCost : 0);
  }
  const std::vector<int64_t> zeros(kWide);
  for (int pair = 0; pair < 4; ++pair) {
    const int leader = builder.AddNode({}, zeros, zeros);
    const int follower = builder.AddNode({}, {0, 0}, {0, 0});
    builder.AddEdge({leader, follower}, follows);
    for (int other = 1; other < leader; other += 2)
      builder.AddEdge({other, follower}, {0, 1, 1, 0});
  }
  const Graph graph = BannedGraph({builder.Build().value(), {}});
  Budget budget;
  const Postsolve postsolve =
      FindFollowers(Domains(graph), /*merge=*/true, budget);
  EXPECT_LT(Contract(graph, postsolve, budget)->total_cells(), kWide * kWide);
}

TEST(SplitTest, ThePartsOptimaAddUp) {
  Techniques whole;
  whole.Disable("split");
  int split = 0;
  for (int seed = 0; seed < kSeeds; ++seed) {
    const std::optional<Graph> graph = NormalGraph(Draw(seed));
    if (!graph) continue;
    Budget budget;
    const std::vector<Part> parts = Split(*graph, {}, budget);
    if (parts.size() > 1) ++split;
    std::optional<Wide> sum = graph->offset();
    for (const Part& part : parts) {
      const std::optional<Wide> optimum = BruteForce(Domains(part.graph));
      sum = sum && optimum ? std::optional(*sum + *optimum) : std::nullopt;
    }
    EXPECT_TRUE(sum == BruteForce(Domains(*graph))) << seed;
    EXPECT_LE(Split(*graph, whole, budget).size(), 1);
  }
  EXPECT_GT(split, 30);
}

}  // namespace
}  // namespace shardlens::solver
