#include "support/random_problem.h"

#include <algorithm>
#include <limits>
#include <vector>

#include "base/random.h"
#include "problem/usage_profile.h"

namespace shardlens {
namespace {

class ExampleMaker {
 public:
  ExampleMaker(uint64_t seed, const Ingredients& ingredients)
      : random_(seed), ingredients_(ingredients) {}

  Example Make() {
    sizes_.resize(
        random_.Between(ingredients_.least_nodes, ingredients_.most_nodes));
    const int nodes = static_cast<int>(sizes_.size());
    for (int& size : sizes_) {
      size = random_.Between(1, ingredients_.most_strategies);
      const int begin = random_.Below(nodes + 1);
      const std::vector<int64_t> costs = Numbers(size, 0.08);
      builder_.AddNode({begin, begin + random_.Between(-1, nodes + 1)}, costs,
                       Numbers(size, 0));
    }
    for (int edges = random_.Below(2 * nodes + 2); edges > 0; --edges)
      AddEdge();
    if (random_.Chance(0.9)) SetLimit();
    return {builder_.Build().value(),
            ingredients_.rules ? DrawRules() : Rules()};
  }

 private:
  std::vector<int64_t> Numbers(int count, double forbidden_chance) {
    const bool huge = ingredients_.huge && random_.Chance(0.5);
    const int64_t unit =
        random_.Chance(0.7) ? kForbiddenCost / 10 : kForbiddenCost;
    std::vector<int64_t> numbers(count);
    for (int64_t& number : numbers) {
      number = random_.Between(ingredients_.negative ? -9 : 0, 20);
      if (huge)
        number += unit * random_.Between(ingredients_.negative ? -9 : 0, 9);
      if (ingredients_.forbidden && random_.Chance(forbidden_chance)) {
        number = kForbiddenCost + random_.Below(3);
      }
    }
    return numbers;
  }

  Choice DrawChoice() {
    const int node = random_.Below(sizes_.size());
    return {node, random_.Below(sizes_[node])};
  }

  void AddEdge() {
    std::vector<int> nodes(
        ingredients_.odd_edges ? random_.Pick<int>({1, 2, 2, 2, 3}) : 2);
    int cells = 1;
    for (int& node : nodes) {
      node = DrawChoice().node;
      cells *= sizes_[node];
    }
    if (!ingredients_.odd_edges && nodes[0] == nodes[1]) return;
    std::vector<int64_t> costs = Numbers(cells, random_.Chance(0.3) ? 0.3 : 0);
    if (ingredients_.forbidden && nodes.size() == 2 && random_.Chance(0.2)) {
      const int columns = sizes_[nodes[1]];
      for (int row = 0; row < cells; row += columns) {
        const int partner = random_.Below(columns);
        for (int column = 0; column < columns; ++column) {
          if (column != partner) costs[row + column] = kForbiddenCost;
        }
      }
    }
    builder_.AddEdge(nodes, costs);
  }

  // Between just under the least possible peak and that of a random plan.
  void SetLimit() {
    const Problem problem = builder_.Build().value();
    Plan plan;
    for (const int size : sizes_) plan.push_back(random_.Below(size));
    const Total least = problem::LeastPeak(problem);
    const Total limit = least +
                        (problem::Peak(problem, plan).usage - least) *
                            random_.Between(1, 4) / 4 -
                        (random_.Chance(0.1) ? 1 : 0);
    builder_.SetUsageLimit(static_cast<int64_t>(
        std::min<Total>(limit, std::numeric_limits<int64_t>::max())));
  }

  Rules DrawRules() {
    Rules rules = {.strict = random_.Chance(0.25)};
    if (random_.Chance(0.15)) rules.usage_limit_factor = 1.2;
    if (random_.Chance(0.3))
      rules.overbudget_cost = random_.Pick<int>({0, 1, 2, 1000});
    while (random_.Chance(0.2)) rules.pins.push_back(DrawChoice());
    while (random_.Chance(0.2)) rules.forbids.push_back(DrawChoice());
    return rules;
  }

  base::Random random_;
  Ingredients ingredients_;
  ProblemBuilder builder_;
  std::vector<int> sizes_;
};

}  // namespace

Example RandomExample(uint64_t seed, const Ingredients& ingredients) {
  return ExampleMaker(seed, ingredients).Make();
}

Example AnyExample(uint64_t seed) {
  return RandomExample(seed, {.least_nodes = seed % 3 == 0 ? 1 : 5,
                              .forbidden = (seed & 1) != 0,
                              .negative = (seed & 2) != 0,
                              .huge = (seed & 4) != 0,
                              .odd_edges = (seed & 8) != 0,
                              .rules = (seed & 16) != 0});
}

std::vector<int64_t> DrawNumbers(base::Random& random, int count) {
  std::vector<int64_t> drawn(count);
  for (int64_t& number : drawn) number = random.Below(1000);
  return drawn;
}

Problem HardProblem(uint64_t seed, int nodes) {
  constexpr int kStrategies = 4;
  base::Random random(seed);
  ProblemBuilder builder;
  for (int node = 0; node < nodes; ++node) {
    const std::vector<int64_t> costs = DrawNumbers(random, kStrategies);
    builder.AddNode({node, node + 1 + nodes / 2}, costs,
                    DrawNumbers(random, kStrategies));
    for (int edge = 0; edge < std::min(node, 4); ++edge) {
      const int other = random.Below(node);
      builder.AddEdge({other, node},
                      DrawNumbers(random, kStrategies * kStrategies));
    }
  }
  const Problem unlimited = builder.Build().value();
  builder.SetUsageLimit(
      static_cast<int64_t>(problem::LeastPeak(unlimited) * 3 / 2));
  return builder.Build().value();
}

}  // namespace shardlens
