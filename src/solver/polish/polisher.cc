#include "solver/polish/polisher.h"

#include <cassert>
#include <utility>

#include "solver/polish/moves.h"

namespace shardlens::solver {
namespace {

// Ending overflow counts as a gain of this many times its price.
constexpr double kWorthOfRelief = 2;

std::vector<double> Shares(const Graph& graph, const Techniques& techniques) {
  std::vector<double> shares;
  for (const MoveRow& row : kMoves) {
    shares.push_back(techniques.IsDisabled(row.name) ? 0 : row.share(graph));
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
    const int64_t turn_end =
        std::min(end, start + workspace_.prices.TicksToLast());
    do {
      moves_[move]->Run(workspace_);
      budget.Spend(500);
    } while (budget.spent() < turn_end && !budget.stopped());
    const double gain = ToDouble(before.cost - score().cost) +
                        ToDouble(before.overflow - score().overflow) *
                            kWorthOfRelief * workspace_.prices.total();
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
  if (!prices.empty()) workspace_.SetPrices(prices);
  Fuse(old);
}

void Polisher::Fuse(const Labeling& other) {
  if (workspace_.techniques.Has("fuse")) {
    fusion_.Fuse(workspace_, other);
  }
}

}  // namespace shardlens::solver
