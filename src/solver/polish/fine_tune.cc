#include "solver/polish/fine_tune.h"

#include <algorithm>
#include <limits>

namespace shardlens::solver {
namespace {

constexpr int kNodesPerRun = 256;

// A label that loses more than this many times the price of the memory that it
// trades would never be chosen by an exchange.
constexpr double kMostLossPerCharge = 4;

// Tuning an edge scans the arcs of both ends. Past this degree a neighbour is
// visited less often in proportion, or a pass would take quadratic time.
constexpr double kAffordableDegree = 100;

}  // namespace

FineTune::FineTune(const Workspace& workspace)
    : prices_(workspace.graph, workspace.budget) {}

// Each label's priced cost, given all neighbours but the one across `without`.
void FineTune::LocalCosts(Workspace& workspace, NodeId node, const Arc* without,
                          std::vector<float>& costs) {
  workspace.LocalCosts(node, without, costs);
  const std::span<const double> charges = prices_.Charges(node);
  for (size_t i = 0; i < costs.size(); ++i)
    costs[i] += static_cast<float>(charges[i]);
}

// Proposes the best label. If the node has it already, proposes the one that
// comes closest per unit of memory traded, for the exchange to pair up.
void FineTune::TuneNode(Workspace& workspace, NodeId node) {
  LocalCosts(workspace, node, nullptr, own_);
  const Label current = workspace.state.label(node);
  Label best(std::ranges::min_element(own_) - own_.begin());
  if (own_[best] >= own_[current]) {
    const std::span<const double> charges = prices_.Charges(node);
    best = current;
    double least = kMostLossPerCharge;
    for (Label label{0}; label < std::ssize(own_); ++label) {
      const double traded = std::abs(charges[label] - charges[current]);
      if (own_[label] - own_[current] < least * traded) {
        least = (own_[label] - own_[current]) / traded;
        best = label;
      }
    }
  }
  if (best != current) workspace.Absorb({{node, best}});
}

void FineTune::TuneEdge(Workspace& workspace, NodeId node, const Arc& arc) {
  LocalCosts(workspace, node, &arc, own_);
  LocalCosts(workspace, arc.other, &workspace.graph.reverse(arc), other_);
  const Label own_now = workspace.state.label(node);
  const Label other_now = workspace.state.label(arc.other);
  float least =
      own_[own_now] + (arc.Row(own_now)[other_now] + other_[other_now]);
  const float other_least = std::ranges::min(other_);
  std::vector<Change> best;
  for (Label i{0}; i < std::ssize(own_); ++i) {
    if (i == own_now || own_[i] + other_least >= least) continue;
    const float* row = arc.Row(i);
    for (Label j{0}; j < std::ssize(other_); ++j) {
      const float cost = own_[i] + (row[j] + other_[j]);
      if (cost >= least || j == other_now) continue;
      least = cost;
      best = {{node, i}, {arc.other, j}};
    }
    workspace.budget.Spend(5 + std::ssize(other_));
  }
  if (!best.empty()) workspace.Absorb(best);
}

void FineTune::Run(Workspace& workspace) {
  const Graph& graph = workspace.graph;
  workspace.DrawPrices(prices_);
  for (int i = 0; i < std::min(kNodesPerRun, graph.node_count()) &&
                  !workspace.budget.stopped();
       ++i) {
    const NodeId node = next_node_ =
        NodeId((next_node_ + 1) % graph.node_count());
    TuneNode(workspace, node);
    if (graph.degree(node) == 0) continue;
    const Arc& arc =
        graph.arcs(node)[workspace.random.Below(graph.degree(node))];
    if (workspace.random.Chance(kAffordableDegree / graph.degree(arc.other))) {
      TuneEdge(workspace, node, arc);
    }
  }
}

}  // namespace shardlens::solver
