#include "search/workspace.h"

#include <algorithm>
#include <tuple>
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
      prices(graph, budget) {
  prices.Set(duals.prices);
  repair_rate = prices.total() > 0
                    ? 0.3 * prices.total()
                    : 1 / (1 + ToDouble(state.timeline().overflow()));
}

double Workspace::Charge(const Trade& trade) {
  double charge = 0;
  for (const auto [node, label] : trade) {
    charge +=
        prices.Charges(node)[label] - prices.Charges(node)[state.label(node)];
  }
  return charge;
}

void Workspace::Discount(const Trade& trade, double share,
                         std::vector<double>& adjusted) {
  std::vector<double> jumps(graph.time_count() + 1);
  for (const auto [node, label] : trade) {
    for (const Segment& segment : graph.segments(node)) {
      const double amount = ToDouble(graph.usages(segment)[label] -
                                     graph.usages(segment)[state.label(node)]);
      jumps[segment.begin] += amount;
      jumps[segment.end] -= amount;
    }
  }
  double usage = 0;
  for (int time = 0; time < graph.time_count(); ++time) {
    usage += jumps[time];
    if (usage < 0 && adjusted[time] > 0) {
      const double slack = -ToDouble(state.timeline().Excess(time));
      if (slack >= 0)
        adjusted[time] *= 1 - share * std::min(1.0, 0.1 + slack / -usage);
    }
  }
  budget.Spend(2 * graph.time_count());
}

void Workspace::Absorb(const std::vector<Change>& changes) {
  std::vector<Trade> pieces = ConnectedPieces(graph, changes);
  budget.Spend(150 * std::ssize(changes));
  // Memory is spent first where it buys most; what frees it comes before all.
  std::vector<std::tuple<double, size_t, double>> gains;
  std::vector<double> adjusted;
  int discounts = 0;
  for (size_t i = 0; i < pieces.size(); ++i) {
    const double cost = ToDouble(state.CostChange(pieces[i]));
    const double charge = Charge(pieces[i]);
    if (cost == 0 && charge <= 0) {
      // A free step across a plateau.
      const Score before = state.score();
      state.Apply(pieces[i]);
      if (before < state.score()) state.Apply(pieces[i]);
      if (charge == 0) pieces[i].clear();
    } else if (cost < 0) {
      gains.emplace_back(charge / -cost, i, -cost - charge);
    } else if (cost + charge < 0 && 0.3 > 0 && discounts++ < 2) {
      if (adjusted.empty()) adjusted = prices.prices();
      Discount(pieces[i], 0.3 * (cost + charge) / charge, adjusted);
    }
  }
  std::ranges::sort(gains);
  for (const auto& [ratio, i, profit] : gains) {
    const Score before = state.score();
    state.Apply(pieces[i]);
    if (state.score() < before) {
      // Once applied, a piece is its own undoing: worth keeping if it frees
      // memory.
      if (ratio <= 0) pieces[i].clear();
      continue;
    }
    if (state.timeline().overflow() == 0) {
      state.Apply(pieces[i]);
      continue;
    }
    const int time = state.timeline().WorstTime();
    const Wide excess = state.timeline().Excess(time);
    state.Apply(pieces[i]);
    const double usage = ToDouble(excess - state.timeline().Excess(time));
    if (profit > 0 && usage > 0 && 0.6 > 0) {
      if (adjusted.empty()) adjusted = prices.prices();
      adjusted[time] = std::max(adjusted[time],
                                prices.prices()[time] + 0.6 * profit / usage);
    }
  }
  if (!adjusted.empty()) prices.Set(std::move(adjusted));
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
  std::vector<double> shaken = prices.prices();
  const double spread = random.LogUniform(0.02, 0.8);
  const double level =
      random.Chance(0.05) ? 0 : std::exp(spread * (2 * random.Uniform() - 1));
  const bool each = random.Chance(0.5);
  for (double& price : shaken) {
    if (price > 0)
      price *=
          level * (each ? std::exp(spread * (2 * random.Uniform() - 1)) : 1);
  }
  if (state.score().overflow > 0) {
    shaken[state.timeline().WorstTime()] +=
        repair_rate * random.LogUniform(0.003, 1);
  }
  drawn.Set(std::move(shaken));
  budget.Spend(3 * int64_t{graph.time_count()});
}

}  // namespace shardlens
