#include "solver/relax/certificate.h"

#include <gtest/gtest.h>

#include <cmath>

#include "base/random.h"
#include "solver/relax/relaxation.h"
#include "support/brute_force.h"

namespace shardlens::solver {
namespace {

Example DrawTiny(int seed) {
  return RandomExample(seed, {.least_nodes = 3,
                              .most_nodes = 5,
                              .forbidden = seed % 2 == 0,
                              .negative = seed % 3 == 0,
                              .huge = seed % 5 < 2,
                              .rules = seed % 7 < 3});
}

Duals Converged(const Domains& domains, double scale) {
  Duals duals(domains.graph());
  Budget budget;
  Relaxation relaxation(domains, duals, {}, budget);
  relaxation.Anneal(scale, scale / 1000, 100);
  relaxation.Sharpen(3);
  relaxation.Store(duals);
  return duals;
}

void ExpectTrueBounds(const Domains& domains, const Duals& duals) {
  const Graph& graph = domains.graph();
  Budget budget;
  const Certificate certificate = Certify(domains, duals, budget);
  ForEachPlan(domains, [&](const Labeling& labels) {
    const std::optional<Wide> cost = graph.Cost(labels);
    if (!cost) return;
    ASSERT_LE(Total(certificate.bound), Total(*cost));
    for (const NodeId node : graph.nodes()) {
      ASSERT_LE(
          Total(
              certificate.label_bounds[graph.first_label(node) + labels[node]]),
          Total(*cost));
    }
  });
}

TEST(CertifyTest, NoPlanIsBelowItsBoundsAtConvergedDuals) {
  for (int seed = 0; seed < 1500; ++seed) {
    SCOPED_TRACE(seed);
    const std::optional<Graph> graph = NormalGraph(DrawTiny(seed));
    if (!graph || graph->node_count() == 0) continue;
    Domains domains(*graph);
    if (seed % 4 == 0) domains.Fix(NodeId(0), Label(0));
    Budget budget;
    if (!domains.EnforceArcConsistency(budget)) continue;
    ExpectTrueBounds(domains, Converged(domains, seed % 5 == 0 ? 1e17 : 10));
  }
}

TEST(CertifyTest, NoPlanIsBelowItsBoundsAtAnyDuals) {
  const std::vector<double> oddities = {std::nan(""), HUGE_VAL, -HUGE_VAL,
                                        1e38,         1e-44,    -1};
  for (int seed = 0; seed < 1000; ++seed) {
    SCOPED_TRACE(seed);
    const std::optional<Graph> graph = NormalGraph(DrawTiny(seed));
    if (!graph) continue;
    base::Random random(seed);
    const double scale = random.LogUniform(1e-3, 1e20);
    const auto draw = [&](double most) {
      return random.Chance(0.03) ? random.Pick(oddities)
                                 : most * (1.5 * random.Uniform() - 0.5);
    };
    Duals duals(*graph);
    for (float& message : duals.messages)
      message = static_cast<float>(draw(scale));
    for (double& price : duals.prices)
      price = draw(random.LogUniform(1e-20, 1e20));
    ExpectTrueBounds(Domains(*graph), duals);
  }
}

TEST(CertifyTest, IsExactOnAChainWhateverTheSizeOfTheCosts) {
  base::Random random(1);
  const auto numbers = [&](int count) {
    std::vector<int64_t> drawn(count);
    for (int64_t& number : drawn)
      number =
          int64_t{random.Below(3)} * (kForbiddenCost / 10) + random.Below(9);
    return drawn;
  };
  ProblemBuilder builder;
  for (NodeId node{0}; node < 6; ++node) {
    builder.AddNode({}, numbers(3), {0, 0, 0});
    if (node > 0) builder.AddEdge({node - 1, node}, numbers(9));
  }
  const Graph graph = *NormalGraph({builder.Build().value(), {}});
  const Domains domains(graph);
  Budget budget;
  EXPECT_TRUE(Certify(domains, Duals(graph), budget).bound ==
              BruteForce(domains));
}

// Room for one and a half of three tensors: the relaxation takes the best, and
// half of the next, whose saving per unit is the price.
TEST(RelaxationTest, PricesConvergeOnAKnapsack) {
  ProblemBuilder builder;
  builder.AddNode({0, 1}, {9000, 0}, {0, 100});
  builder.AddNode({0, 1}, {5000, 0}, {0, 100});
  builder.AddNode({0, 1}, {1000, 0}, {0, 101});
  builder.SetUsageLimit(150);
  const Graph graph = *NormalGraph({builder.Build().value(), {}});
  const Domains domains(graph);
  const Duals duals = Converged(domains, 3000);
  EXPECT_NEAR(duals.prices.at(0), 50, 0.5);
  Budget budget;
  EXPECT_NEAR(ToDouble(Certify(domains, duals, budget).bound), 3500, 25);
}

TEST(RelaxationTest, ItsFloatValueAgreesWithTheCertificate) {
  const Graph graph = *NormalGraph({HardProblem(1, 30), {}});
  Domains domains(graph);
  for (int node = 0; node < 30; node += 5) domains.Fix(NodeId(node), Label(1));
  domains.Drop(NodeId(1), Label(0));
  Budget budget;
  Duals duals = Converged(domains, 500);
  Relaxation relaxation(domains, duals, {}, budget);
  relaxation.Sharpen(200);
  relaxation.Store(duals);
  EXPECT_NEAR(relaxation.value(),
              ToDouble(Certify(domains, duals, budget).bound - graph.offset()),
              3);
}

}  // namespace
}  // namespace shardlens::solver
