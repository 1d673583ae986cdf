#include "solver/reduce/tie.h"

#include <numeric>
#include <utility>
#include <vector>

#include "absl/hash/hash.h"
#include "absl/types/span.h"
#include "base/hash_map.h"

namespace shardlens::solver {
namespace {

// Each round tells more roles apart, but also unties the nodes that are one
// step further from the first or the last layer.
constexpr int kMostRefinements = 6;
constexpr int kLeastShrinkage = 3;

// Replaces each signature by a number, in order of first appearance, and
// returns how many there are. A collision only ties two nodes needlessly.
int Renumber(const Graph& graph, const std::vector<size_t>& signatures,
             std::vector<NodeId>& colours) {
  base::HashMap<std::pair<size_t, int>, NodeId> numbers;
  for (const NodeId node : graph.nodes()) {
    colours[node] =
        numbers
            .try_emplace({signatures[node], graph.label_count(node)},
                         numbers.size())
            .first->second;
  }
  return static_cast<int>(numbers.size());
}

}  // namespace

std::optional<Postsolve> TieRepeats(const Graph& graph, Budget& budget) {
  std::vector<size_t> signatures(graph.node_count());
  for (const NodeId node : graph.nodes()) {
    for (const Wide cost : graph.costs(node)) {
      signatures[node] = absl::HashOf(signatures[node], ToDouble(cost));
    }
  }
  std::vector<NodeId> colours(graph.node_count());
  std::vector<NodeId> finer(graph.node_count());
  Renumber(graph, signatures, colours);
  budget.Spend(5 * int64_t{graph.total_labels()});
  int round = 0;
  for (; round < kMostRefinements && !budget.stopped(); ++round) {
    for (const NodeId node : graph.nodes()) {
      signatures[node] = absl::HashOf(colours[node]);
      // Equal tables are stored once, so their address stands for them.
      for (const Arc& arc : graph.arcs(node)) {
        signatures[node] += absl::HashOf(arc.rows, colours[arc.other]);
      }
    }
    budget.Spend(60 * int64_t{graph.node_count()} +
                 15 * int64_t{graph.edge_count()});
    if (Renumber(graph, signatures, finer) >
        graph.node_count() / kLeastShrinkage)
      break;
    colours.swap(finer);
  }
  // Own costs alone say too little about a node's role.
  if (round < 2) return std::nullopt;

  Postsolve tied;
  std::vector<Label> labels;
  for (const NodeId node : graph.nodes()) {
    labels.resize(graph.label_count(node));
    std::iota(labels.begin(), labels.end(), Label{0});
    tied.Add(colours[node], labels);
  }
  return tied;
}

Graph WithoutRepeatedTimes(const Graph& graph) {
  std::vector<size_t> signatures(graph.time_count() + 1);
  for (const NodeId node : graph.nodes()) {
    for (const Segment& segment : graph.segments(node)) {
      size_t hash = absl::HashOf(node);
      for (const Label label : graph.labels(node)) {
        hash = absl::HashOf(hash, ToDouble(graph.usages(segment)[label]));
      }
      signatures[segment.begin] += hash;
      signatures[segment.end] -= hash;
    }
  }
  std::partial_sum(signatures.begin(), signatures.end(), signatures.begin());
  GraphData data = graph.data();
  base::HashMap<size_t, int> tightest;
  for (int time = 0; time < graph.time_count(); ++time) {
    const auto [entry, is_new] = tightest.try_emplace(signatures[time], time);
    if (is_new) continue;
    const bool tighter = graph.capacity(time) < graph.capacity(entry->second);
    data.capacities[tighter ? std::exchange(entry->second, time) : time] =
        kBanned / 4;
  }
  return Graph(std::move(data));
}

}  // namespace shardlens::solver
