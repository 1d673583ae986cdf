#include "solver/relax/curvature.h"

#include <gtest/gtest.h>

#include <numeric>
#include <vector>

#include "base/random.h"

namespace shardlens::solver {
namespace {

constexpr int kTimes = 600;

// Nodes of two labels, with a few segments each, short and long.
Graph ManyTimes(base::Random& random) {
  GraphData data;
  data.capacities.assign(kTimes, 0);
  data.times.assign(kTimes, 0);
  for (int node = 0; node < 40; ++node) {
    data.AddNode(std::vector<Wide>(2));
    for (int begin = random.Below(kTimes); begin < kTimes;) {
      const int end = std::min(
          kTimes, begin + static_cast<int>(random.LogUniform(1, kTimes)));
      data.AddSegment(begin, end, std::vector<Wide>{0, random.Between(1, 9)});
      begin = end + random.Below(3);
    }
  }
  return Graph(std::move(data));
}

TEST(CurvatureTest, EachBlockIsPartOfTheCovariance) {
  base::Random random(1);
  const Graph graph = ManyTimes(random);
  Budget budget;
  PackedGraph packed{Domains(graph), Duals(graph), budget};
  std::ranges::fill(packed.network.marginals, 0.5F);
  // Per node and time, how far usage lies from its mean.
  std::vector deviations(graph.node_count(), std::vector<double>(kTimes));
  for (const NodeId node : graph.nodes()) {
    for (const Segment& segment : graph.segments(node)) {
      std::fill(deviations[node].begin() + segment.begin,
                deviations[node].begin() + segment.end,
                ToDouble(graph.usages(segment)[1]) / 2);
    }
  }

  Curvature curvature(packed);
  for (const size_t count : {50, kTimes, kTimes}) {
    std::vector<int> times(count);
    std::iota(times.begin(), times.end(), 0);
    curvature.Find(times, 1, budget);
    EXPECT_EQ(curvature.BlockEnd(0) < count, count == kTimes);
    for (size_t first = 0, a = 0; a < count; ++a) {
      if (a == curvature.BlockEnd(first)) first = a;
      for (size_t b = first; b < std::min(count, curvature.BlockEnd(a));
           b += 7) {
        double expected = 0;
        for (const std::vector<double>& node : deviations)
          expected += node[a] * node[b];
        ASSERT_NEAR(curvature.Row(a)[b - first], expected, 1e-6)
            << a << " " << b;
      }
    }
  }
}

}  // namespace
}  // namespace shardlens::solver
