#include "solver/branch/branch_and_bound.h"

#include <gtest/gtest.h>

#include "support/brute_force.h"

namespace shardlens::solver {
namespace {

// Without the heuristics, which would hide a wrongly pruned optimum.
void ExpectTheOptimum(const Graph& graph, int64_t most_bytes = 1 << 20) {
  const std::optional<Wide> optimum = BruteForce(Domains(graph));
  const Techniques techniques;
  base::Random random(1);
  Budget budget;
  RootRelaxation root(graph, techniques, budget);
  root.WarmUp(random);
  root.Cool();
  BranchAndBound tree(root, most_bytes, techniques, random, budget);
  std::optional<Wide> best;
  while (!tree.finished()) {
    ASSERT_TRUE(best == optimum || tree.bound() <= optimum);
    tree.Step(std::nullopt);
    if (const std::optional<Labeling> found = tree.TakeFound())
      best = graph.Cost(*found).value();
  }
  EXPECT_TRUE(best == optimum);
}

TEST(BranchAndBoundTest, FindsTheOptimumOfAwkwardProblems) {
  for (int seed = 0; seed < 400; ++seed) {
    SCOPED_TRACE(seed);
    const std::optional<Graph> graph =
        NormalGraph(RandomExample(seed, {.least_nodes = 6,
                                         .most_nodes = 7,
                                         .forbidden = seed % 2 == 0,
                                         .negative = true,
                                         .huge = seed % 3 == 0,
                                         .rules = seed % 5 < 2}));
    if (graph && graph->node_count() > 0) ExpectTheOptimum(*graph);
  }
}

TEST(BranchAndBoundTest, FindsTheOptimumBestFirstAndDepthFirst) {
  for (int seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    ExpectTheOptimum(*NormalGraph({HardProblem(seed, 7), {}}), seed % 2 << 20);
  }
}

TEST(DiveTest, DoesNotMixMirrorImages) {
  ProblemBuilder builder;
  for (NodeId node{0}; node < 40; ++node) {
    builder.AddNode({}, {0, 0}, {0, 0});
    // Numbered so that rounding in order would start in many places at once.
    builder.AddEdge({node * 7 % 40, (node + 1) * 7 % 40}, {50, 0, 0, 50});
  }
  const Graph graph = *NormalGraph({builder.Build().value(), {}});
  Duals duals(graph);
  base::Random random(1);
  Budget budget;
  const Labeling labels =
      Dive(Domains(graph), {.temperature = 2, .tolerance = 10}, {}, duals,
           random, budget);
  EXPECT_TRUE(graph.Cost(labels) == 0);
}

}  // namespace
}  // namespace shardlens::solver
