// The way back from a smaller graph to a larger one. Every reduction has this
// one form: an old node is either fixed, or follows one new node.

#ifndef SHARDLENS_SOLVER_REDUCE_LIFT_H_
#define SHARDLENS_SOLVER_REDUCE_LIFT_H_

#include <span>
#include <vector>

#include "solver/graph/graph.h"

namespace shardlens {

class Lift {
 public:
  static constexpr int kFixed = -1;

  // Describes the next old node: it takes `labels[i]` when `leader` takes i.
  // With `kFixed` for a leader there is one label.
  void Add(int leader, std::span<const int> labels);

  int old_count() const { return static_cast<int>(leaders_.size()); }
  int new_count() const { return static_cast<int>(new_label_counts_.size()); }
  int new_label_count(int new_node) const {
    return new_label_counts_[new_node];
  }
  int leader(int old_node) const { return leaders_[old_node]; }
  std::span<const int> labels(int old_node) const {
    return std::span(labels_).subspan(first_[old_node],
                                      first_[old_node + 1] - first_[old_node]);
  }

  Labels ToOld(const Labels& new_labels) const;
  // For each new node, the label that agrees with most of its old nodes. Old
  // nodes past the end of `old_labels` have no say.
  Labels ToNew(const Labels& old_labels) const;
  // This lift, continued by one whose old nodes are this one's new nodes.
  Lift Then(const Lift& next) const;

 private:
  std::vector<int> leaders_;
  std::vector<size_t> first_ = {0};
  std::vector<int> labels_;
  std::vector<int> new_label_counts_;
};

}  // namespace shardlens

#endif  // SHARDLENS_SOLVER_REDUCE_LIFT_H_
