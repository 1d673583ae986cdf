// The edges of a contracted graph: sums the old edges between each pair of new
// nodes, and moves what depends on one node alone into that node. A table that
// is a sum of two node costs leaves nothing behind, and so needs no edge.
//
// Models repeat their layers, so each distinct sum is worked out once. A new
// table lies as its first old one did, whatever the order of the nodes, and so
// equal structure gives the very same table.

#ifndef SHARDLENS_SOLVER_REDUCE_EDGE_MERGER_H_
#define SHARDLENS_SOLVER_REDUCE_EDGE_MERGER_H_

#include <span>

#include "solver/graph/budget.h"
#include "solver/graph/graph.h"
#include "solver/graph/parallel_for.h"
#include "solver/reduce/members.h"
#include "solver/reduce/postsolve.h"

namespace shardlens::solver {

// `data` must have all its nodes. It is unusable if the budget stops.
void MergeEdges(const Graph& graph, const Postsolve& postsolve,
                const Members& members, GraphData& data, Budget& budget,
                const ParallelFor& parallel);

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_REDUCE_EDGE_MERGER_H_
