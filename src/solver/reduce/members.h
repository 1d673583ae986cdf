// For each new node of a postsolve map, the old nodes that follow it.

#ifndef SHARDLENS_SOLVER_REDUCE_MEMBERS_H_
#define SHARDLENS_SOLVER_REDUCE_MEMBERS_H_

#include <numeric>
#include <span>
#include <vector>

#include "solver/reduce/postsolve.h"

namespace shardlens::solver {

class Members {
 public:
  explicit Members(const Postsolve& postsolve)
      : first_(postsolve.new_count() + 2) {
    const base::IndexRange<NodeId> old_nodes(postsolve.old_count());
    // The fixed nodes come first, as if they followed node -1.
    for (const NodeId old : old_nodes) ++first_[postsolve.leader(old) + 1];
    std::partial_sum(first_.begin(), first_.end(), first_.begin());
    nodes_.resize(postsolve.old_count());
    for (NodeId old(postsolve.old_count()); old-- > 0;) {
      nodes_[--first_[postsolve.leader(old) + 1]] = old;
    }
  }

  // In order. `leader` may be `Postsolve::kFixed`.
  std::span<const NodeId> Of(NodeId leader) const {
    return std::span(nodes_).subspan(first_[leader + 1],
                                     first_[leader + 2] - first_[leader + 1]);
  }

 private:
  std::vector<int> first_;
  std::vector<NodeId> nodes_;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_REDUCE_MEMBERS_H_
