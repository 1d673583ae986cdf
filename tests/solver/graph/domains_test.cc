#include "solver/graph/domains.h"

#include <gtest/gtest.h>

#include "support/brute_force.h"

namespace shardlens::solver {
namespace {

TEST(DomainsTest, PropagationKeepsEveryValidPlan) {
  int dropped_by_bans = 0;
  int dropped_by_memory = 0;
  for (int seed = 0; seed < 300; ++seed) {
    SCOPED_TRACE(seed);
    const Graph graph =
        BannedGraph(RandomExample(seed, {.most_nodes = 5,
                                         .forbidden = seed % 2 == 0,
                                         .negative = true,
                                         .huge = seed % 3 == 0}));
    const Domains all(graph);
    Domains narrowed = all;
    Budget budget;
    narrowed.EnforceArcConsistency(budget);
    const int after_bans = narrowed.total_size();
    const bool feasible = narrowed.Propagate(budget);
    dropped_by_bans += all.total_size() - after_bans;
    dropped_by_memory += after_bans - narrowed.total_size();
    ForEachPlan(all, [&](const Labeling& labels) {
      if (!graph.Cost(labels)) return;
      ASSERT_TRUE(feasible);
      for (const NodeId node : graph.nodes()) {
        ASSERT_TRUE(narrowed.Has(node, labels[node]));
      }
    });
  }
  EXPECT_GT(dropped_by_bans, 50);
  EXPECT_GT(dropped_by_memory, 50);
}

}  // namespace
}  // namespace shardlens::solver
