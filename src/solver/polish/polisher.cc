#include "solver/polish/polisher.h"

#include <array>
#include <utility>

namespace shardlens {
namespace {

// Of the work, while no move gains; in the order of `Polisher::Run`.
std::vector<double> Shares(const Graph& graph, const Techniques& techniques) {
  return {
      techniques.Has(Technique::kFineTune) ? 0.15 : 0,
      techniques.Has(Technique::kRestructure) ? 1.0 : 0,
      techniques.Has(Technique::kExchange) && graph.time_count() > 0 ? 0.6 : 0};
}

}  // namespace

Polisher::Polisher(const Graph& graph, Labels labels, Duals duals,
                   const Techniques& techniques, base::Random& random,
                   Budget& budget)
    : workspace_(graph, std::move(labels), std::move(duals), techniques, random,
                 budget),
      fine_tune_(workspace_),
      restructure_(workspace_),
      exchange_(graph),
      portfolio_(Shares(graph, techniques)) {}

void Polisher::Run(int64_t ticks) {
  const std::array<Move*, 3> moves = {&fine_tune_, &restructure_, &exchange_};
  Budget& budget = workspace_.budget;
  const int64_t end = budget.spent() + ticks;
  while (budget.spent() < end && !budget.stopped()) {
    const int move = portfolio_.Next();
    if (move < 0) return;
    const Score before = score();
    const int64_t start = budget.spent();
    moves[move]->Run(workspace_);
    budget.Spend(500);
    const double gain = ToDouble(before.cost - score().cost) +
                        ToDouble(before.overflow - score().overflow) * 2 *
                            workspace_.prices.total();
    portfolio_.Record(move, budget.spent() - start, std::max(0.0, gain));
  }
}

void Polisher::Fuse(const Labels& other) {
  if (workspace_.techniques.Has(Technique::kFuse)) {
    restructure_.Fuse(workspace_, other);
  }
}

}  // namespace shardlens
