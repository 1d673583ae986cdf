// The edges of a contracted graph: sums the old edges between each pair of new
// nodes, and moves what depends on one node alone into that node. A table that
// is a sum of two node costs leaves nothing behind, and so needs no edge.

#ifndef SHARDLENS_SOLVER_REDUCE_EDGE_MERGER_H_
#define SHARDLENS_SOLVER_REDUCE_EDGE_MERGER_H_

#include <span>
#include <vector>

#include "solver/graph/budget.h"
#include "solver/graph/graph.h"
#include "solver/reduce/postsolve.h"

namespace shardlens::solver {

// Subtracts the least of `count` cells, `step` apart, and returns it.
Wide ExtractMinimum(Wide* cells, int count, int64_t step);

// Several may work at once, on different nodes.
class EdgeMerger {
 public:
  EdgeMerger(const Graph& graph, const Postsolve& postsolve, TablePool& pool)
      : graph_(graph), postsolve_(postsolve), pool_(pool) {}

  // `members` are the old nodes that follow `node`.
  void AddEdgesToLaterNodes(NodeId node, std::span<const NodeId> members,
                            Budget& budget);
  // `data` must have all its nodes.
  void AddTo(GraphData& data) const;

 private:
  // An old edge between two different new nodes.
  struct Crossing {
    NodeId new_other;
    NodeId old_node;
    const Arc* arc;
  };
  // A cost that moved from a table to a label.
  struct Moved {
    NodeId node;
    Label label;
    Wide cost;
  };

  void AddToCells(const Crossing& crossing);
  void AddEdge(NodeId node, NodeId other);

  const Graph& graph_;
  const Postsolve& postsolve_;
  TablePool& pool_;
  std::vector<Edge> edges_;
  std::vector<Moved> moved_;
  std::vector<Crossing> crossings_;
  std::vector<Wide> cells_;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_REDUCE_EDGE_MERGER_H_
