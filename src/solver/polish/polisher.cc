#include "solver/polish/polisher.h"

#include <cassert>
#include <utility>

#include "solver/polish/moves.h"

namespace shardlens::solver {
namespace {

std::vector<double> Shares(const Graph& graph, const Techniques& techniques) {
  std::vector<double> shares;
  for (const MoveRow& row : kMoves) {
    const bool on = !techniques.IsDisabled(row.name) &&
                    (!row.needs_time_points || graph.time_count() > 0);
    shares.push_back(on ? row.share : 0);
  }
  return shares;
}

}  // namespace

Polisher::Polisher(const Graph& graph, Labeling labels, Duals duals,
                   const Techniques& techniques, base::Random& random,
                   Budget& budget)
    : workspace_(graph, std::move(labels), std::move(duals), techniques, random,
                 budget),
      fusion_(workspace_),
      portfolio_(Shares(graph, techniques)) {
  for (const MoveRow& row : kMoves) moves_.push_back(row.make(workspace_));
}

void Polisher::Run(int64_t ticks) {
  Budget& budget = workspace_.budget;
  const int64_t end = budget.spent() + ticks;
  while (budget.spent() < end && !budget.stopped()) {
    const int move = portfolio_.Next();
    if (move < 0) return;
    const Score before = score();
    const int64_t start = budget.spent();
    moves_[move]->Run(workspace_);
    budget.Spend(500);
    const double gain = ToDouble(before.cost - score().cost) +
                        ToDouble(before.overflow - score().overflow) * 2 *
                            workspace_.prices.total();
    portfolio_.Record(move, budget.spent() - start, std::max(0.0, gain));
    assert(score() <= before);
  }
  assert(workspace_.state.MatchesRecount());
}

void Polisher::Adopt(const Labeling& labels,
                     const std::vector<double>& prices) {
  const Labeling old = this->labels();
  std::vector<Change> changes;
  for (const NodeId node : workspace_.graph.nodes()) {
    if (labels[node] != old[node]) changes.push_back({node, labels[node]});
  }
  workspace_.budget.Spend(std::ssize(old));
  workspace_.state.Swap(changes);
  if (!prices.empty()) workspace_.prices.Set(prices);
  Fuse(old);
}

void Polisher::Fuse(const Labeling& other) {
  if (workspace_.techniques.Has("fuse")) {
    fusion_.Fuse(workspace_, other);
  }
}

}  // namespace shardlens::solver
