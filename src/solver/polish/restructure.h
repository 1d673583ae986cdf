// The large scale, a large neighbourhood search (Shaw, 1998): a connected
// region, from a few nodes to the whole graph, is solved exactly over each
// node's few most promising labels.

#ifndef SHARDLENS_SOLVER_POLISH_RESTRUCTURE_H_
#define SHARDLENS_SOLVER_POLISH_RESTRUCTURE_H_

#include <vector>

#include "solver/polish/eliminator.h"
#include "solver/polish/workspace.h"

namespace shardlens::solver {

class Restructure : public Move {
 public:
  explicit Restructure(const Workspace& workspace);

  // The yardstick for the other moves' shares.
  static double Share(const Graph& graph) {
    return graph.edge_count() > 0 ? 1 : 0;
  }

  void Run(Workspace& workspace) override;

  // A fusion move (Lempitsky et al., 2010): the best mix of the workspace's
  // plan and another.
  void Fuse(Workspace& workspace, const Labeling& other);

 private:
  void ChooseLabels(Workspace& workspace, double locality, Variable& variable);
  void Solve(Workspace& workspace);

  EliminationOrder order_;
  Eliminator eliminator_;
  PriceList prices_;
  std::vector<Variable> variables_;
  std::vector<uint8_t> is_free_;
  std::vector<float> scores_;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_POLISH_RESTRUCTURE_H_
