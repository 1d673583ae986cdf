// What the solver makes of a graph that repeats one layer.

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>

#include "base/random.h"
#include "shardlens/shardlens.h"
#include "solver/reduce/contract.h"
#include "solver/reduce/order.h"
#include "solver/reduce/tie.h"
#include "support/brute_force.h"
#include "support/random_problem.h"

namespace shardlens::solver {
namespace {

constexpr int kLayerNodes = 3;
constexpr int kChainNodes = 301;

// A chain of like layers, whose nodes are numbered with a stride.
Graph RepeatingChain(int stride) {
  const auto numbers = [](int role, int count) {
    base::Random random(role * 100 + count);
    return DrawNumbers(random, count);
  };
  std::vector<int> node_at(kChainNodes);
  ProblemBuilder builder;
  for (int node = 0; node < kChainNodes; ++node) {
    const int place = node * stride % kChainNodes;
    node_at[place] = builder.AddNode(
        {place, place + 6}, numbers(place % kLayerNodes, 3), {1, 5, 9});
  }
  for (int place = 1; place < kChainNodes; ++place) {
    builder.AddEdge({node_at[place - 1], node_at[place]},
                    numbers(place % kLayerNodes, 9));
  }
  builder.SetUsageLimit(25);
  return *NormalGraph({builder.Build().value(), {}});
}

TEST(SweepOrderTest, PutsNeighboursSideBySideHoweverTheyAreNumbered) {
  const Graph graph = RepeatingChain(100);
  const std::vector<NodeId> order = SweepOrder(graph);
  ASSERT_EQ(order.size(), kChainNodes);
  std::vector<int> position(kChainNodes);
  for (int i = 0; i < kChainNodes; ++i) position[order[i]] = i;
  for (const Edge& edge : graph.data().edges) {
    EXPECT_EQ(std::abs(position[edge.row_node] - position[edge.column_node]),
              1);
  }
}

TEST(TieTest, ATiedPlanCostsAndFitsAsItsCopiesDo) {
  const Graph graph = RepeatingChain(1);
  Budget budget;
  const Postsolve tied = TieRepeats(graph, budget).value();
  EXPECT_LT(tied.new_count(), kChainNodes / 10);
  const Graph layer =
      WithoutRepeatedTimes(Contract(graph, tied, budget).value());
  base::Random random(1);
  int fitting = 0;
  for (int draw = 0; draw < 300; ++draw) {
    Labeling labels;
    for (const NodeId node : layer.nodes()) {
      labels.emplace_back(
          random.Chance(0.4) ? 0 : random.Below(layer.label_count(node)));
    }
    EXPECT_TRUE(layer.Cost(labels) == graph.Cost(tied.ToOld(labels)));
    fitting += layer.Cost(labels).has_value();
  }
  EXPECT_GT(fitting, 10);
  EXPECT_LT(fitting, 290);
}

TEST(TieTest, FindsNothingToTieInARandomGraph) {
  Budget budget;
  EXPECT_FALSE(TieRepeats(*NormalGraph({HardProblem(1, 100), {}}), budget));
}

}  // namespace
}  // namespace shardlens::solver
