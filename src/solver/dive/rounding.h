// Reads labels off a relaxation, one site after another.

#ifndef SHARDLENS_SOLVER_DIVE_ROUNDING_H_
#define SHARDLENS_SOLVER_DIVE_ROUNDING_H_

#include <vector>

#include "base/random.h"
#include "solver/graph/budget.h"
#include "solver/graph/domains.h"
#include "solver/relax/packed_graph.h"

namespace shardlens::solver {

// Each choice takes the earlier ones into account: for a neighbour that has
// chosen, its table stands in for its message.
class Rounding {
 public:
  // `domains` are those that `packed` was made from.
  Rounding(const Domains& domains, const PackedGraph& packed, Budget& budget);

  // The best label, or with a positive temperature, a draw.
  Label Choose(int site, double temperature, base::Random& random);
  // Chooses for the remaining sites; returns a label for every node.
  Labeling Finish(base::Random& random) &&;

 private:
  const Graph& graph_;
  const PackedGraph& packed_;
  Budget& budget_;
  // -1 where the choice is still open.
  Labeling labels_;
  std::vector<double> scores_;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_DIVE_ROUNDING_H_
