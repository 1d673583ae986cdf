// Moves what a table costs anyway, whatever one end picks, into the other end.

#ifndef SHARDLENS_SOLVER_GRAPH_MINIMA_H_
#define SHARDLENS_SOLVER_GRAPH_MINIMA_H_

#include <span>
#include <vector>

#include "solver/graph/graph.h"

namespace shardlens::solver {

// Subtracts the least of `costs` from each, and returns it.
Wide ExtractMinimum(std::span<Wide> costs);

// Does that to each row and then each column. `moved` gets those minima in the
// same order, or nothing if all are 0. Returns whether any cost is left.
bool ExtractMinima(std::span<Wide> cells, size_t rows, size_t columns,
                   std::vector<Wide>& moved);

// Adds what `ExtractMinima` moved to the costs of the table's two nodes.
void AddMinima(std::span<const Wide> moved, NodeId row_node, NodeId column_node,
               GraphData& data);

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_GRAPH_MINIMA_H_
