#include "solver/reduce/twins.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/hash_map.h"
#include "solver/graph/fingerprint.h"
#include "solver/reduce/likeness.h"

namespace shardlens::solver {
namespace {

// Each of a group's nodes needs a list this long, so groups stop here. Equal
// groups are twins in turn.
constexpr int64_t kMaxCountings = 256;

uint64_t Place(const Graph& graph, NodeId node) {
  Fingerprint print;
  print.Add(graph.costs(node));
  for (const Arc& arc : graph.arcs(node)) print.Add(arc.other);
  for (const Segment& segment : graph.segments(node)) {
    print.Add(int64_t{segment.begin} << 32 | segment.end);
    print.Add(graph.usages(segment)[0]);
  }
  return print.value();
}

// With the same neighbours, two nodes cannot be each other's.
bool AreTwins(const Graph& graph, NodeId a, NodeId b) {
  const auto times = [](const Segment& segment) {
    return std::pair(segment.begin, segment.end);
  };
  return std::ranges::equal(graph.arcs(a), graph.arcs(b), {}, &Arc::other,
                            &Arc::other) &&
         std::ranges::equal(graph.segments(a), graph.segments(b), {}, times,
                            times) &&
         LookAlike(graph, a, b);
}

struct TwinGroup {
  NodeId first;
  int size;
  // The ways in which `size` twins can be counted over their labels.
  int64_t countings;
};

// Only where that makes no table larger.
bool TryToGrow(const Graph& graph, TwinGroup& group) {
  const int64_t labels = graph.label_count(group.first);
  const int size = group.size + 1;
  const int64_t countings = group.countings * (labels + size - 1) / size;
  if (countings > kMaxCountings ||
      (graph.degree(group.first) > 0 && countings > size * labels)) {
    return false;
  }
  group = {group.first, size, countings};
  return true;
}

// For each twin, its label in every choice whose labels are in order.
std::vector<Labeling> OrderedChoices(int twins, int labels) {
  std::vector<Labeling> lists(twins);
  Labeling choice(twins);
  while (true) {
    for (int twin = 0; twin < twins; ++twin)
      lists[twin].push_back(choice[twin]);
    const auto full = std::ranges::find(choice, Label(labels - 1));
    if (full == choice.begin()) return lists;
    std::fill(full - 1, choice.end(), Label(full[-1] + 1));
  }
}

}  // namespace

std::optional<Postsolve> JoinTwins(const Graph& graph, Budget& budget) {
  std::vector<TwinGroup> groups;
  // Per node: its group, and its rank there.
  std::vector<std::pair<NodeId, int>> seats;
  FingerprintIndex open_groups(graph.node_count());
  for (const NodeId node : graph.nodes()) {
    budget.Spend(TicksToLook(graph, node));
    if (budget.stopped()) return std::nullopt;
    const auto next = static_cast<int>(groups.size());
    int& group = open_groups.FindOrAdd(Place(graph, node), next);
    if (group == next || !AreTwins(graph, groups[group].first, node) ||
        !TryToGrow(graph, groups[group])) {
      group = next;
      groups.push_back({node, 1, graph.label_count(node)});
    }
    seats.emplace_back(NodeId(group), groups[group].size - 1);
  }
  if (groups.size() == seats.size()) return std::nullopt;

  base::HashMap<std::pair<int, int>, std::vector<Labeling>> choices;
  Postsolve postsolve;
  for (const NodeId node : graph.nodes()) {
    const auto [group, rank] = seats[node];
    const std::pair shape(groups[group].size, graph.label_count(node));
    std::vector<Labeling>& lists = choices[shape];
    if (lists.empty()) lists = OrderedChoices(shape.first, shape.second);
    postsolve.Add(group, lists[rank]);
    budget.Spend(40 + groups[group].countings);
  }
  return postsolve;
}

}  // namespace shardlens::solver
