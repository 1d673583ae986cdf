// Solves, through the adapter, a problem in types shaped like the contest's.
// Prints the cost of the chosen strategy.

#include <shardlens/adapter.h>
#include <shardlens/io.h>

#include <cstdint>
#include <iostream>
#include <optional>
#include <utility>
#include <vector>

struct Strategy {
  int64_t cost = 0;
  int64_t usage = 0;
};

struct Node {
  std::pair<int64_t, int64_t> interval;
  std::vector<Strategy> strategies;
};

struct Edge {
  std::vector<int64_t> nodes;
  std::vector<Strategy> strategies;
};

struct Problem {
  std::vector<Node> nodes;
  std::vector<Edge> edges;
  std::optional<int64_t> usage_limit;
};

int main(int argc, char** argv) {
  // Reading needs zlib, so that has to link too.
  const auto read = shardlens::ReadProblem(argc > 1 ? argv[1] : "-");
  if (!read.ok()) return 1;
  Node node = {.interval = {0, 1}};
  for (int s = 0; s < read->strategy_count(0); ++s) {
    node.strategies.push_back({read->costs(0)[s], read->usages(0)[s]});
  }
  const Problem problem = {.nodes = {node}, .usage_limit = read->usage_limit()};
  const auto plan = shardlens::SolveIopddl(problem, {.time_limit = 30});
  if (!plan.ok()) return 1;
  std::cout << node.strategies[plan->front()].cost << "\n";
}
