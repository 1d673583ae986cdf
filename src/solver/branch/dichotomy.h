// Dichotomic branching: chooses how to cut a node's labels in two.

#ifndef SHARDLENS_SOLVER_BRANCH_DICHOTOMY_H_
#define SHARDLENS_SOLVER_BRANCH_DICHOTOMY_H_

#include <vector>

#include "solver/graph/budget.h"
#include "solver/relax/packed_graph.h"

namespace shardlens::solver {

// Cuts a node's labels in two.
struct Dichotomy {
  NodeId node;
  // In order.
  std::vector<Label> inside;
};

// The most promising cuts, from the layout's marginals; at least one if it has
// a site. Most part a node's small labels from its large ones: the relaxation
// fills memory with fractions of large tensors, and such a cut keeps mirror
// images together. The last sets apart one label of a well-connected node.
std::vector<Dichotomy> ProposeDichotomies(const PackedGraph& packed,
                                          Budget& budget);

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_BRANCH_DICHOTOMY_H_
