// A complete plan under change, with its exact cost and memory kept current.

#ifndef SHARDLENS_SOLVER_POLISH_STATE_H_
#define SHARDLENS_SOLVER_POLISH_STATE_H_

#include <compare>
#include <span>
#include <vector>

#include "solver/graph/budget.h"
#include "solver/graph/graph.h"
#include "solver/polish/timeline.h"

namespace shardlens::solver {

struct Change {
  NodeId node;
  Label label;

  auto operator<=>(const Change&) const = default;
};

// Orders plans, valid or not; less is better.
struct Score {
  bool valid() const { return banned == 0 && overflow == 0; }
  auto operator<=>(const Score&) const = default;

  // How many banned choices the plan makes.
  int64_t banned;
  // Of a hard capacity. That of a soft one is charged to `cost`.
  Wide overflow;
  Wide cost;
};

class State {
 public:
  // The graph must be in normal form and outlive this.
  State(const Graph& graph, Labeling labels, Budget& budget);

  const Graph& graph() const { return *graph_; }
  const Labeling& labels() const { return labels_; }
  Label label(NodeId node) const { return labels_[node]; }
  const Timeline& timeline() const { return timeline_; }
  Score score() const;

  // What `Swap` would add to the node and edge costs. `changes` names each
  // node at most once.
  Wide CostChange(std::span<const Change> changes);
  // Swaps the plan's labels with those in `changes`, so a second call undoes
  // it.
  void Swap(std::span<Change> changes);
  // The same, unless that would make the score worse.
  void SwapUnlessWorse(std::span<Change> changes);

  // The slow twin of `score()`, for assertions.
  bool MatchesRecount() const;

 private:
  const Graph* graph_;
  Budget* budget_;
  Labeling labels_;
  // Each ban counts `kBanned`.
  Wide cost_ = 0;
  Timeline timeline_;
  std::vector<Label> saved_;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_POLISH_STATE_H_
