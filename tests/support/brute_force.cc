#include "support/brute_force.h"

#include <utility>
#include <vector>

#include "shardlens/evaluate.h"
#include "solver/graph/translate.h"

namespace shardlens::solver {

std::optional<Total> BruteForce(const Example& example) {
  std::optional<Total> best;
  Plan plan(example.problem.node_count());
  int node = 0;
  do {
    const Evaluation result =
        Evaluate(example.problem, plan, example.rules).value();
    if (result.valid() && (!best || result.cost < *best)) best = result.cost;
    for (node = 0; node < example.problem.node_count(); ++node) {
      if (++plan[node] < example.problem.strategy_count(node)) break;
      plan[node] = 0;
    }
  } while (node < example.problem.node_count());
  return best;
}

void ForEachPlan(const Domains& domains,
                 const std::function<void(const Labeling&)>& visit) {
  const Graph& graph = domains.graph();
  Labeling labels(graph.node_count());
  const std::function<void(NodeId)> extend = [&](NodeId node) {
    if (node == graph.node_count()) return visit(labels);
    for (const Label label : graph.labels(node)) {
      labels[node] = label;
      if (domains.Has(node, label)) extend(NodeId(node + 1));
    }
  };
  extend(NodeId(0));
}

std::optional<Wide> BruteForce(const Domains& domains) {
  std::optional<Wide> best;
  ForEachPlan(domains, [&](const Labeling& labels) {
    const std::optional<Wide> cost = domains.graph().Cost(labels);
    if (cost && (!best || *cost < *best)) best = cost;
  });
  return best;
}

Graph BannedGraph(const Example& example) {
  Budget budget;
  return Translate(problem::CheckedProblem::Make(example.problem, example.rules)
                       .value(),
                   ForbiddenCosts::kBan, budget)
      ->graph;
}

std::optional<Graph> NormalGraph(const Example& example) {
  const Graph graph = BannedGraph(example);
  Techniques techniques;
  techniques.Disable("merge");
  techniques.Disable("dominance");
  Budget budget;
  std::optional<Reduced> reduced = Reduce(Domains(graph), techniques, budget);
  if (!reduced) return std::nullopt;
  return std::move(reduced->graph);
}

}  // namespace shardlens::solver
