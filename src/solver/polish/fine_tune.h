// The small scale: the best change of one node, or of the two ends of an edge,
// over all their labels.

#ifndef SHARDLENS_SOLVER_POLISH_FINE_TUNE_H_
#define SHARDLENS_SOLVER_POLISH_FINE_TUNE_H_

#include <vector>

#include "solver/polish/workspace.h"

namespace shardlens {

class FineTune : public Move {
 public:
  explicit FineTune(const Workspace& workspace);

  void Run(Workspace& workspace) override;

 private:
  void LocalCosts(Workspace& workspace, int node, const Arc* without,
                  std::vector<float>& costs);
  void TuneNode(Workspace& workspace, int node);
  void TuneEdge(Workspace& workspace, int node, const Arc& arc);

  PriceList prices_;
  int next_node_ = 0;
  std::vector<float> own_;
  std::vector<float> other_;
};

}  // namespace shardlens

#endif  // SHARDLENS_SOLVER_POLISH_FINE_TUNE_H_
