// Postsolve: the way back from a smaller graph to a larger one. Every reduction
// has this one form: an old node is either fixed, or follows one new node.

#ifndef SHARDLENS_SOLVER_REDUCE_POSTSOLVE_H_
#define SHARDLENS_SOLVER_REDUCE_POSTSOLVE_H_

#include <span>
#include <vector>

#include "solver/graph/graph.h"

namespace shardlens::solver {

class Postsolve {
 public:
  static constexpr NodeId kFixed{-1};

  // Describes the next old node: it takes `labels[i]` when `leader` takes i.
  // With `kFixed` for a leader there is one label.
  void Add(NodeId leader, std::span<const Label> labels);

  int old_count() const { return static_cast<int>(leaders_.size()); }
  int new_count() const { return static_cast<int>(new_label_counts_.size()); }
  int new_label_count(NodeId new_node) const {
    return new_label_counts_[new_node];
  }
  NodeId leader(NodeId old_node) const { return leaders_[old_node]; }
  std::span<const Label> labels(NodeId old_node) const {
    return std::span(labels_).subspan(first_[old_node],
                                      first_[old_node + 1] - first_[old_node]);
  }

  Labeling ToOld(const Labeling& new_labels) const;
  // For each new node, the label that agrees with most of its old nodes. Old
  // nodes past the end of `old_labels` have no say.
  Labeling ToNew(const Labeling& old_labels) const;
  // This map, continued by one whose old nodes are this one's new nodes.
  Postsolve Then(const Postsolve& next) const;

 private:
  std::vector<NodeId> leaders_;
  std::vector<size_t> first_ = {0};
  std::vector<Label> labels_;
  std::vector<int> new_label_counts_;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_REDUCE_POSTSOLVE_H_
