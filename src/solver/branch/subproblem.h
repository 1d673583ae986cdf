// A leaf of the branching tree: the plans of a part within some domains.

#ifndef SHARDLENS_SOLVER_BRANCH_SUBPROBLEM_H_
#define SHARDLENS_SOLVER_BRANCH_SUBPROBLEM_H_

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "solver/branch/dichotomy.h"
#include "solver/reduce/reduce.h"
#include "solver/relax/duals.h"

namespace shardlens::solver {

struct Subproblem {
  // An estimate. A reduced graph is mostly shared by a few subproblems.
  int64_t Bytes() const {
    const Graph& graph = domains.graph();
    const int64_t shared = graph.total_cells() +
                           std::ssize(graph.data().usages) +
                           8 * int64_t{graph.edge_count()};
    return 500 + 4 * graph.total_slots() + 8 * int64_t{graph.time_count()} +
           2 * int64_t{graph.total_labels()} + (reduced ? 8 * shared : 0) +
           64 * std::ssize(dichotomies) + 64 * std::ssize(pseudocosts);
  }

  Labeling ToPart(const Labeling& labels) const {
    return reduced ? reduced->postsolve.ToOld(labels) : labels;
  }

  // Null while the graph is the part's own.
  std::shared_ptr<const Reduced> reduced;
  Domains domains;
  Duals duals;
  // No plan in it costs less.
  Wide bound;
  // Empty if it must be bounded first.
  std::vector<Dichotomy> dichotomies = {};
  // What each cut scored when it was last probed, here or above.
  std::map<Dichotomy::Key, double> pseudocosts = {};
};

// Immutable once shared.
using SubproblemPtr = std::shared_ptr<const Subproblem>;

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_BRANCH_SUBPROBLEM_H_
