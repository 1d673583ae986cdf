#include "search/workspace.h"

#include <algorithm>
#include <utility>

namespace shardlens {
namespace {

constexpr size_t kMaxTrades = 8192;

std::vector<Trade> ConnectedPieces(const Graph& graph,
                                   std::vector<Change> changes) {
  std::ranges::sort(changes);
  std::vector<bool> taken(changes.size());
  std::vector<Trade> pieces;
  for (size_t first = 0; first < changes.size(); ++first) {
    if (taken[first]) continue;
    taken[first] = true;
    Trade& piece = pieces.emplace_back(1, changes[first]);
    for (size_t next = 0; next < piece.size(); ++next) {
      for (const Arc& arc : graph.arcs(piece[next].node)) {
        const auto found =
            std::ranges::lower_bound(changes, arc.other, {}, &Change::node);
        if (found == changes.end() || found->node != arc.other ||
            taken[found - changes.begin()]) {
          continue;
        }
        taken[found - changes.begin()] = true;
        piece.push_back(*found);
      }
    }
    std::ranges::sort(piece);
  }
  return pieces;
}

}  // namespace

Workspace::Workspace(const Graph& searched, Labels labels, Duals start,
                     const Techniques& enabled, Random& generator,
                     Budget& meter)
    : graph(searched),
      techniques(enabled),
      random(generator),
      budget(meter),
      state(graph, std::move(labels), budget),
      duals(std::move(start)),
      prices(graph, budget),
      surcharges(graph.time_count()) {
  prices.Set(duals.prices);
}

void Workspace::Absorb(const std::vector<Change>& changes) {
  std::vector<Trade> pieces = ConnectedPieces(graph, changes);
  budget.Spend(150 * std::ssize(changes));
  // Memory is spent first where it buys most; what frees it comes before all.
  std::vector<std::pair<double, size_t>> gains;
  for (size_t i = 0; i < pieces.size(); ++i) {
    const double cost = ToDouble(state.CostChange(pieces[i]));
    double charge = 0;
    for (const auto [node, label] : pieces[i]) {
      charge +=
          prices.Charges(node)[label] - prices.Charges(node)[state.label(node)];
    }
    if (cost == 0 && charge <= 0) {
      // A free step across a plateau.
      const Score before = state.score();
      state.Apply(pieces[i]);
      if (before < state.score()) state.Apply(pieces[i]);
      if (charge == 0) pieces[i].clear();
    } else if (cost < 0) {
      gains.emplace_back(charge / -cost, i);
    }
  }
  std::ranges::sort(gains);
  for (const auto& [ratio, i] : gains) {
    // Once applied, a piece is its own undoing: worth keeping if it frees
    // memory.
    if (state.ApplyIfBetter(pieces[i]) && ratio <= 0) pieces[i].clear();
  }
  for (Trade& piece : pieces) {
    if (piece.empty()) continue;
    if (trades.size() < kMaxTrades) {
      trades.push_back(std::move(piece));
    } else {
      trades[random.Below(kMaxTrades)] = std::move(piece);
    }
  }
}

void Workspace::DrawPrices(PriceList& drawn) {
  std::vector<double> shaken = duals.prices;
  const double spread = random.LogUniform(0.02, 1.5);
  const double level =
      random.Chance(0.05) ? 0 : std::exp(spread * (2 * random.Uniform() - 1));
  const bool each = random.Chance(0.5);
  for (double& price : shaken) {
    if (price > 0)
      price *=
          level * (each ? std::exp(spread * (2 * random.Uniform() - 1)) : 1);
  }
  if (const Wide overflow = state.timeline().overflow();
      overflow > 0 && !graph.overflow_cost()) {
    const int time = state.timeline().WorstTime();
    const double least = std::max(prices.total() / 50, 1 / ToDouble(overflow));
    surcharges[time] = std::min(1e24 / ToDouble(overflow),
                                std::max(least, surcharges[time] * 1.1));
    const double share = random.Uniform();
    for (size_t t = 0; t < shaken.size(); ++t)
      shaken[t] += share * surcharges[t];
  }
  drawn.Set(std::move(shaken));
  budget.Spend(3 * int64_t{graph.time_count()});
}

}  // namespace shardlens
