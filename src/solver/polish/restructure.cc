#include "solver/polish/restructure.h"

#include <algorithm>

#include "solver/graph/rows.h"
#include "solver/polish/region.h"
#include "solver/relax/relaxation.h"

namespace shardlens::solver {
namespace {

constexpr double kSmallestRegion = 16;
constexpr int kFewestLabels = 4;
// Tables have up to 2^bits cells. Many small solves gain more than few large.
constexpr int kLeastTableBits = 5;
constexpr int kMostTableBits = 9;
constexpr int kFusionTableBits = 11;

// Hubs decide most, but a plan's flaws may lie anywhere.
constexpr double kChanceOfHubSeed = 0.5;
// Labels are chosen by the relaxation's messages alone this often; otherwise
// the present plan has a weight of at least the second number.
constexpr double kChanceOfMessagesAlone = 0.4;
constexpr double kLeastLocality = 0.01;

}  // namespace

Restructure::Restructure(const Workspace& workspace)
    : order_(workspace.graph),
      eliminator_(workspace.graph, KernelsFor(workspace.techniques)),
      prices_(workspace.graph, workspace.budget),
      is_free_(workspace.graph.node_count()) {}

// The current label, then the best others. A fixed neighbour counts with its
// table; a free one with its message, or by `locality` with its table too.
void Restructure::ChooseLabels(Workspace& workspace, double locality,
                               Variable& variable) {
  const Graph& graph = workspace.graph;
  const NodeId node = variable.node;
  const int count = graph.label_count(node);
  const Label current = workspace.state.label(node);
  variable.labels[0] = current;
  if (count == variable.count) {
    for (int i = 1; i < count; ++i) {
      variable.labels[i] = Label(i <= current ? i - 1 : i);
    }
    return;
  }
  const std::span<const double> charges = prices_.Charges(node);
  scores_.resize(Padded(count));
  for (int i = 0; i < count; ++i) {
    scores_[i] =
        ToSteering(graph.costs(node)[i]) + static_cast<float>(charges[i]);
  }
  for (const Arc& arc : graph.arcs(node)) {
    const float weight =
        is_free_[arc.other] != 0 ? static_cast<float>(locality) : 1;
    if (weight > 0)
      AddRow(scores_, arc.Column(workspace.state.label(arc.other)), weight);
    if (weight < 1)
      AddRow(std::span(scores_).first(count),
             &workspace.messages[arc.first_slot], 1 - weight);
  }
  // An insertion sort of the few best.
  int kept = 1;
  for (const Label label : graph.labels(node)) {
    const float score = scores_[label];
    if (label == current ||
        (kept == variable.count && score >= scores_[variable.labels[kept - 1]]))
      continue;
    kept = std::min(kept + 1, variable.count);
    int place = kept - 1;
    for (; place > 1 && score < scores_[variable.labels[place - 1]]; --place) {
      variable.labels[place] = variable.labels[place - 1];
    }
    variable.labels[place] = label;
  }
  workspace.budget.Spend(40 + (15 + count / 4) * graph.degree(node) +
                         4 * count + 12 * variable.count);
}

void Restructure::Solve(Workspace& workspace) {
  for (Variable& variable : variables_) {
    const std::span<const double> charges = prices_.Charges(variable.node);
    for (int i = 0; i < variable.count; ++i) {
      variable.charges[i] = static_cast<float>(charges[variable.labels[i]] -
                                               charges[variable.labels[0]]);
    }
  }
  workspace.Absorb(eliminator_.Solve(variables_, workspace.state.labels(),
                                     workspace.budget));
}

void Restructure::Run(Workspace& workspace) {
  const Graph& graph = workspace.graph;
  base::Random& random = workspace.random;
  workspace.DrawPrices(prices_);
  const int size = static_cast<int>(
      random.LogUniform(kSmallestRegion, 2.0 * graph.node_count()));
  const int most_labels = random.Between(kFewestLabels, kLanes);
  const NodeId seed = random.Chance(kChanceOfHubSeed)
                          ? PickHub(graph, random)
                          : NodeId(random.Below(graph.node_count()));
  variables_.clear();
  for (const NodeId node :
       GrowRegion(graph, seed,
                  std::max(size, graph.degree(seed) / kMaxDegreePerMember),
                  random, workspace.budget)) {
    variables_.push_back(
        {.node = node,
         .count = std::min(most_labels, graph.label_count(node))});
  }
  order_.Arrange(variables_, random.Between(kLeastTableBits, kMostTableBits),
                 random, workspace.budget);
  for (const Variable& variable : variables_) is_free_[variable.node] = 1;
  const double locality = random.Chance(kChanceOfMessagesAlone)
                              ? 0
                              : random.LogUniform(kLeastLocality, 1);
  for (Variable& variable : variables_) {
    if (workspace.budget.stopped()) break;
    ChooseLabels(workspace, locality, variable);
  }
  for (const Variable& variable : variables_) is_free_[variable.node] = 0;
  Solve(workspace);
}

void Restructure::Fuse(Workspace& workspace, const Labeling& other) {
  workspace.DrawPrices(prices_);
  variables_.clear();
  for (NodeId node{0}; node < workspace.graph.node_count(); ++node) {
    const Label current = workspace.state.label(node);
    if (other[node] == current) continue;
    variables_.push_back(
        {.node = node, .count = 2, .labels = {current, other[node]}});
  }
  order_.Arrange(variables_, kFusionTableBits, workspace.random,
                 workspace.budget);
  Solve(workspace);
}

}  // namespace shardlens::solver
