// The labels that each node of a graph may still take.

#ifndef SHARDLENS_SOLVER_GRAPH_DOMAINS_H_
#define SHARDLENS_SOLVER_GRAPH_DOMAINS_H_

#include <cstdint>
#include <vector>

#include "solver/graph/budget.h"
#include "solver/graph/graph.h"

namespace shardlens {

// Cheap to copy, which is how a search undoes its choices.
class Domains {
 public:
  // Every label that is not itself banned. `graph` must outlive this.
  explicit Domains(const Graph& graph);

  const Graph& graph() const { return *graph_; }
  bool Has(int node, int label) const {
    return live_[graph_->first_label(node) + label] != 0;
  }
  int size(int node) const { return sizes_[node]; }
  int total_size() const { return total_size_; }
  bool IsDecided() const { return total_size_ == graph_->node_count(); }
  // The first live label.
  int First(int node) const;
  Labels FirstLabels() const;
  // Replaces `labels` with the live ones, in order.
  void List(int node, std::vector<int>& labels) const;

  void Drop(int node, int label);
  // Drops all others.
  void Fix(int node, int label);

  // Each of these drops labels that no valid plan within the domains can use,
  // and returns false if it finds that there is no such plan.

  // A label needs a partner that is not banned across every edge. Looks only
  // around the nodes that changed since the last call.
  bool PropagateBans(Budget& budget);
  // A label's usage must fit on top of the least that the others can use.
  bool PropagateMemory(Budget& budget);
  // Both, to a fixed point.
  bool Propagate(Budget& budget);

 private:
  void DropUnsupported(const Arc& arc, const std::vector<int>& own_labels);
  Wide LeastUsage(int node, const Segment& segment) const;

  const Graph* graph_;
  std::vector<uint8_t> live_;
  std::vector<int> sizes_;
  int total_size_;
  bool wiped_out_ = false;
  std::vector<int> changed_;
  std::vector<uint8_t> is_changed_;
};

}  // namespace shardlens

#endif  // SHARDLENS_SOLVER_GRAPH_DOMAINS_H_
