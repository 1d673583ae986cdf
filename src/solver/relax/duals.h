// The variables of the Lagrangian relaxation. Any values give a valid bound;
// good ones give a tight bound, and tell which labels are promising.

#ifndef SHARDLENS_SOLVER_RELAX_DUALS_H_
#define SHARDLENS_SOLVER_RELAX_DUALS_H_

#include <vector>

#include "solver/graph/graph.h"

namespace shardlens::solver {

struct Duals {
  explicit Duals(const Graph& graph)
      : messages(graph.total_slots()), prices(graph.time_count()) {}

  // At `arc.first_slot + label`: what the arc's far side charges for `label`.
  std::vector<float> messages;
  // Per time point, the cost of a unit of memory. Never negative.
  std::vector<double> prices;
};

// Carries prices over to a graph with other time points: each goes to the first
// point that is not earlier, or else to the last.
std::vector<double> MovePrices(const Graph& from,
                               const std::vector<double>& prices,
                               const Graph& to);

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_RELAX_DUALS_H_
