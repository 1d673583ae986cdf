#include "solver/reduce/likeness.h"

#include <algorithm>
#include <span>

#include "solver/graph/fingerprint.h"

namespace shardlens::solver {

bool LookAlike(const Graph& graph, NodeId a, NodeId b) {
  const auto same_usages = [&](const Segment& x, const Segment& y) {
    return std::equal(graph.usages(x), graph.usages(x) + graph.label_count(a),
                      graph.usages(y));
  };
  return std::ranges::equal(graph.costs(a), graph.costs(b)) &&
         std::ranges::equal(graph.arcs(a), graph.arcs(b), {}, &Arc::rows,
                            &Arc::rows) &&
         std::ranges::equal(graph.segments(a), graph.segments(b), same_usages);
}

uint64_t Looks(const Graph& graph, NodeId node) {
  Fingerprint print;
  print.Add(graph.costs(node));
  for (const Segment& segment : graph.segments(node)) {
    print.Add(std::span(graph.usages(segment), graph.label_count(node)));
  }
  for (const Arc& arc : graph.arcs(node)) {
    print.Add(arc.table->fingerprint + (arc.transposed() ? 1 : 0));
  }
  return print.value();
}

int64_t TicksToLook(const Graph& graph, NodeId node) {
  return 40 + 6 * graph.degree(node) +
         2 * (1 + std::ssize(graph.segments(node))) * graph.label_count(node);
}

}  // namespace shardlens::solver
