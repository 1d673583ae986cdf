#include "solver/reduce/reduce.h"

#include <gtest/gtest.h>

#include "solver/reduce/contract.h"
#include "solver/reduce/dominance.h"
#include "solver/reduce/followers.h"
#include "solver/reduce/split.h"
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
    DropDominated(domains, budget);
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

TEST(SplitTest, ThePartsOptimaAddUp) {
  int split = 0;
  for (int seed = 0; seed < kSeeds; ++seed) {
    const std::optional<Graph> graph = NormalGraph(Draw(seed));
    if (!graph) continue;
    Budget budget;
    const std::vector<Part> parts = Split(*graph, /*separate=*/true, budget);
    if (parts.size() > 1) ++split;
    std::optional<Wide> sum = graph->offset();
    for (const Part& part : parts) {
      const std::optional<Wide> optimum = BruteForce(Domains(part.graph));
      sum = sum && optimum ? std::optional(*sum + *optimum) : std::nullopt;
    }
    EXPECT_TRUE(sum == BruteForce(Domains(*graph))) << seed;
    EXPECT_LE(Split(*graph, /*separate=*/false, budget).size(), 1);
  }
  EXPECT_GT(split, 30);
}

}  // namespace
}  // namespace shardlens::solver
