// Models repeat one layer. Tying each node to its counterparts in the other
// layers gives a graph of about one layer, whose plans repeat one pattern. The
// optimum need not, so this is a way to find plans and never to bound them.

#ifndef SHARDLENS_SOLVER_REDUCE_TIE_H_
#define SHARDLENS_SOLVER_REDUCE_TIE_H_

#include <optional>

#include "solver/graph/budget.h"
#include "solver/reduce/postsolve.h"

namespace shardlens::solver {

// The map under which counterparts take the same label. They are found by a few
// rounds of colour refinement (Weisfeiler and Leman, 1968). None unless it
// makes the graph several times smaller.
std::optional<Postsolve> TieRepeats(const Graph& graph, Budget& budget);

// In a tied graph the same usages come round again in every layer. This lifts
// the limit at all but the tightest of each such set of time points.
Graph WithoutRepeatedTimes(const Graph& graph);

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_REDUCE_TIE_H_
