// The labels that each node of a graph may still take.

#ifndef SHARDLENS_SOLVER_GRAPH_DOMAINS_H_
#define SHARDLENS_SOLVER_GRAPH_DOMAINS_H_

#include <cstdint>
#include <vector>

#include "solver/graph/budget.h"
#include "solver/graph/graph.h"

namespace shardlens::solver {

// Cheap to copy, which is how a search undoes its choices.
class Domains {
 public:
  // Every label that is not itself banned. `graph` must outlive this.
  explicit Domains(const Graph& graph);

  const Graph& graph() const { return *graph_; }
  bool Has(NodeId node, Label label) const {
    return live_[graph_->first_label(node) + label] != 0;
  }
  int size(NodeId node) const { return sizes_[node]; }
  int total_size() const { return total_size_; }
  bool IsDecided() const { return total_size_ == graph_->node_count(); }
  // The first live label.
  Label First(NodeId node) const;
  Labeling FirstLabeling() const;
  // Replaces `labels` with the live ones, in order.
  void List(NodeId node, std::vector<Label>& labels) const;

  void Drop(NodeId node, Label label);
  // Drops all others.
  void Fix(NodeId node, Label label);

  // Each of these drops labels that no valid plan within the domains can use,
  // and returns false if it finds that there is no such plan.

  // A label needs a partner that is not banned across every edge. Looks only
  // around the nodes that changed since the last call.
  bool EnforceArcConsistency(Budget& budget);
  // A label's usage must fit on top of the least that the others can use.
  bool PropagateMemory(Budget& budget);
  // Both, to a fixed point.
  bool Propagate(Budget& budget);

 private:
  void DropUnsupported(const Arc& arc, const std::vector<Label>& own_labels);
  Wide LeastUsage(NodeId node, const Segment& segment) const;

  const Graph* graph_;
  std::vector<uint8_t> live_;
  std::vector<int> sizes_;
  int total_size_;
  bool wiped_out_ = false;
  std::vector<NodeId> changed_;
  std::vector<uint8_t> is_changed_;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_GRAPH_DOMAINS_H_
