#include "solver/polish/state.h"

#include <gtest/gtest.h>

#include <algorithm>

#include "base/random.h"
#include "solver/polish/price_list.h"
#include "support/brute_force.h"

namespace shardlens::solver {
namespace {

TEST(TimelineTest, AgreesWithAnArray) {
  base::Random random(1);
  for (int times = 1; times < 20; ++times) {
    std::vector<Wide> slack(times);
    for (Wide& room : slack) room = random.Below(50);
    Timeline timeline(slack);
    for (int step = 0; step < 100; ++step) {
      const int begin = random.Below(times);
      const int end = random.Between(begin + 1, times);
      const Wide amount = random.Between(-30, 30);
      timeline.Add(begin, end, amount);
      for (int time = begin; time < end; ++time) slack[time] -= amount;
      const Wide least = std::ranges::min(slack);
      ASSERT_TRUE(timeline.overflow() == std::max<Wide>(0, -least));
      ASSERT_TRUE(slack.at(timeline.WorstTime()) == least);
      const int from = random.Below(times);
      const int to = random.Between(from + 1, times);
      ASSERT_TRUE(timeline.Excess(from, to) ==
                  -*std::min_element(slack.begin() + from, slack.begin() + to));
      ASSERT_TRUE(timeline.Excess(begin) == -slack[begin]);
    }
  }
}

TEST(StateTest, PredictedChangesMatchARecount) {
  for (int seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    const std::optional<Graph> graph = NormalGraph(AnyExample(seed));
    if (!graph) continue;
    Budget budget;
    base::Random random(seed);
    State state(*graph, Labeling(graph->node_count()), budget);
    for (int step = 0; step < 20; ++step) {
      std::vector<Change> changes;
      for (const NodeId node : graph->nodes()) {
        if (random.Chance(0.4))
          changes.push_back(
              {node, Label(random.Below(graph->label_count(node)))});
      }
      const Score before = state.score();
      const Wide predicted = state.CostChange(changes);
      state.Swap(changes);
      const Score after = state.score();
      ASSERT_TRUE(after == State(*graph, state.labels(), budget).score());
      ASSERT_TRUE(graph->Cost(state.labels()) ==
                  (after.valid() ? std::optional(after.cost) : std::nullopt));
      ASSERT_TRUE(graph->overflow_cost() ||
                  predicted == after.cost - before.cost +
                                   (after.banned - before.banned) * kBanned);
      if (random.Chance(0.5)) continue;
      state.Swap(changes);
      ASSERT_TRUE(state.score() == before);
    }
  }
}

TEST(PriceListTest, ChargesFollowThePrices) {
  const Graph graph = *NormalGraph({HardProblem(1, 20), {}});
  Budget budget;
  base::Random random(1);
  PriceList list(graph, budget);
  for (int round = 0; round < 3; ++round) {
    std::vector<double> prices(graph.time_count());
    for (double& price : prices) price = random.Below(4);
    list.Set(prices);
    const Labeling labels(graph.node_count(), Label(round % 2));
    const std::vector<Wide> slack = graph.Slack(labels);
    double difference = 0;
    for (int time = 0; time < graph.time_count(); ++time) {
      difference += prices[time] * ToDouble(graph.capacity(time) - slack[time]);
    }
    for (const NodeId node : graph.nodes())
      difference -= list.Charges(node)[labels[node]];
    EXPECT_EQ(difference, 0);
  }
}

}  // namespace
}  // namespace shardlens::solver
