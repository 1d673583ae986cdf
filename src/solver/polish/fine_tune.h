// The small scale: the best change of one node, or of the two ends of an edge,
// over all their labels.

#ifndef SHARDLENS_SOLVER_POLISH_FINE_TUNE_H_
#define SHARDLENS_SOLVER_POLISH_FINE_TUNE_H_

#include <vector>

#include "solver/polish/workspace.h"

namespace shardlens::solver {

class FineTune : public Move {
 public:
  explicit FineTune(const Workspace& workspace);

  // Small: restructuring makes most of the same changes.
  static double Share(const Graph& /*graph*/) { return 0.15; }

  void Run(Workspace& workspace) override;

 private:
  void LocalCosts(Workspace& workspace, NodeId node, const Arc* without,
                  std::vector<float>& costs);
  void TuneNode(Workspace& workspace, NodeId node);
  void TuneEdge(Workspace& workspace, NodeId node, const Arc& arc);

  PriceList prices_;
  NodeId next_node_;
  std::vector<float> own_;
  std::vector<float> other_;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_POLISH_FINE_TUNE_H_
