// Ruin and recreate (Schrimpf et al., 2000), one node at a time, by cost per
// byte. The nodes born in a window of time take their best labels at shaken
// prices; then they give up memory where that is cheapest until the plan fits,
// and take what is left where it gains most. The work follows the window, not
// the length of the time axis.
//
// The first run, and any on a plan that overflows, takes all nodes as they are.

#ifndef SHARDLENS_SOLVER_POLISH_GREEDY_H_
#define SHARDLENS_SOLVER_POLISH_GREEDY_H_

#include <optional>
#include <span>
#include <vector>

#include "solver/polish/workspace.h"

namespace shardlens::solver {

class Greedy : public Move {
 public:
  explicit Greedy(const Workspace& /*workspace*/) {}

  static double Share(const Graph& graph);

  // The graph must have a time point.
  void Run(Workspace& workspace) override;

 private:
  // Less is better.
  struct Offer {
    double cost_per_byte;
    Change change;

    auto operator<=>(const Offer&) const = default;
  };
  using FindOffer = std::optional<Offer> (Greedy::*)(Workspace&, NodeId);

  void SortByBirth(const Graph& graph, Budget& budget);
  void Ruin(Workspace& workspace, std::span<const NodeId> nodes);
  bool FindRoom(Workspace& workspace, NodeId node);
  std::optional<Offer> BestRelief(Workspace& workspace, NodeId node);
  std::optional<Offer> BestGain(Workspace& workspace, NodeId node);
  void TakeOffers(Workspace& workspace, std::span<const NodeId> nodes,
                  FindOffer find);

  // The nodes that use memory.
  std::vector<NodeId> by_birth_;

  // The excess that a time point may reach; what relief may cost per byte.
  Wide ceiling_ = 0;
  double most_for_relief_ = 0;
  std::vector<Offer> offers_;
  std::vector<Change> undo_;
  // For one node: per segment, the room; per label, the local cost and bytes.
  std::vector<Wide> rooms_;
  std::vector<float> costs_;
  std::vector<double> bytes_;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_POLISH_GREEDY_H_
