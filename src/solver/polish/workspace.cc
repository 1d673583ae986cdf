#include "solver/polish/workspace.h"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "solver/graph/rows.h"

namespace shardlens::solver {
namespace {

// Several times what an exchange keeps; past it, new ones replace old.
constexpr size_t kMaxTrades = 8192;
// How far a price moves toward the one at which a refused piece breaks even.
constexpr double kRaiseRate = 0.6;
constexpr double kDiscountRate = 0.3;
// A discount scans the time axis, and one call's pieces mostly agree.
constexpr int kMaxDiscounts = 2;
// The first repair rate, as a share of the sum of the prices.
constexpr double kFirstRepairRate = 0.3;

// A point with no room to spare still gets this share of a discount.
constexpr double kLeastDiscount = 0.1;

// Shaking multiplies a price by up to e to the power of a spread drawn between
// these: small ones find close calls, and large ones different plans.
constexpr double kLeastSpread = 0.02;
constexpr double kMostSpread = 0.8;
// Without prices, a move spends whatever slack there is.
constexpr double kChanceOfNoPrices = 0.05;
// The worst overflow gets at least this share of the repair rate as its price.
constexpr double kLeastRepairShare = 0.003;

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

Workspace::Workspace(const Graph& searched, Labeling labels, Duals duals,
                     const Techniques& enabled, base::Random& generator,
                     Budget& meter)
    : graph(searched),
      techniques(enabled),
      random(generator),
      budget(meter),
      state(graph, std::move(labels), budget),
      messages(std::move(duals.messages)),
      prices(graph, budget),
      jumps_(graph.time_count() + 1) {
  prices.Set(std::move(duals.prices));
  repair_rate = prices.total() > 0
                    ? kFirstRepairRate * prices.total()
                    : 1 / (1 + ToDouble(state.timeline().overflow()));
}

void Workspace::SetPrices(std::vector<double> given) {
  adjusted_.clear();
  prices.Set(std::move(given));
}

void Workspace::LocalCosts(NodeId node, const Arc* without,
                           std::vector<float>& costs) {
  costs.resize(Padded(graph.label_count(node)));
  std::ranges::transform(graph.costs(node), costs.begin(), ToSteering);
  for (const Arc& arc : graph.arcs(node)) {
    if (&arc != without) AddRow(costs, arc.Column(state.label(arc.other)));
  }
  costs.resize(graph.label_count(node));
  budget.Spend(20 + 2 * std::ssize(costs) +
               graph.degree(node) * (12 + std::ssize(costs) / 4));
}

double Workspace::Charge(const Trade& trade) {
  double charge = 0;
  for (const auto [node, label] : trade) {
    const std::span<const double> charges = prices.Charges(node);
    charge += charges[label] - charges[state.label(node)];
  }
  return charge;
}

std::vector<double>& Workspace::AdjustedPrices() {
  if (adjusted_.empty()) adjusted_ = prices.prices();
  return adjusted_;
}

// The prices make a dearer plan look better. Lowers them where `saver` frees
// memory, and most where the plan has room to spare already.
void Workspace::Discount(const Trade& saver, double share) {
  int begin = graph.time_count();
  int end = 0;
  ForEachUsageChange(saver, [&](const Segment& segment, double amount) {
    jumps_[segment.begin] += amount;
    jumps_[segment.end] -= amount;
    begin = std::min(begin, segment.begin);
    end = std::max(end, segment.end);
  });
  std::vector<double>& adjusted = AdjustedPrices();
  double usage = 0;
  int64_t ticks = 0;
  for (int time = begin; time < end; ++time) {
    usage += std::exchange(jumps_[time], 0);
    ticks += 2;
    if (usage >= 0 || adjusted[time] == 0) continue;
    const double slack = -ToDouble(state.timeline().Excess(time));
    ticks += 20;
    if (slack < 0) continue;
    adjusted[time] *=
        1 - share * std::min(1.0, kLeastDiscount + slack / -usage);
  }
  jumps_[end] = 0;
  budget.Spend(ticks);
}

// Applies a piece that saves cost, if it fits. If not, and it would still make
// a `profit` at the prices, raises the price where it overflows.
bool Workspace::TryGain(Trade& gainer, double profit) {
  const Score before = state.score();
  state.Swap(gainer);
  if (state.score() < before) return true;
  const Timeline& timeline = state.timeline();
  const int time = timeline.overflow() > 0 ? timeline.WorstTime() : -1;
  const Wide excess = time < 0 ? 0 : timeline.Excess(time);
  state.Swap(gainer);
  if (time >= 0 && profit > 0 && excess > timeline.Excess(time)) {
    const double rise =
        kRaiseRate * profit / ToDouble(excess - timeline.Excess(time));
    double& price = AdjustedPrices()[time];
    price = std::max(price, prices.prices()[time] + rise);
  }
  return false;
}

void Workspace::Keep(Trade trade) {
  if (trades.size() < kMaxTrades) {
    trades.push_back(std::move(trade));
  } else {
    trades[random.Below(kMaxTrades)] = std::move(trade);
  }
}

void Workspace::Absorb(std::vector<Change> changes) {
  budget.Spend(150 * std::ssize(changes));
  std::vector<Trade> pieces = ConnectedPieces(graph, std::move(changes));
  // Charge per cost saved, piece, profit: memory goes first where it buys most.
  std::vector<std::tuple<double, size_t, double>> gainers;
  int discounts = 0;
  for (size_t i = 0; i < pieces.size(); ++i) {
    if (budget.stopped()) return;
    Trade& piece = pieces[i];
    const double cost = ToDouble(state.CostChange(piece));
    const double charge = Charge(piece);
    if (cost < 0) {
      gainers.emplace_back(charge / -cost, i, -cost - charge);
      continue;
    }
    if (cost == 0 && charge <= 0) {
      state.SwapUnlessWorse(piece);
      if (charge == 0) continue;
    } else if (cost + charge < 0 && discounts++ < kMaxDiscounts) {
      Discount(piece, kDiscountRate * (cost + charge) / charge);
    }
    Keep(std::move(piece));
  }
  std::ranges::sort(gainers);
  for (const auto& [ratio, i, profit] : gainers) {
    if (budget.stopped()) return;
    // A refused piece is a trade. A piece that was swapped in now holds the old
    // labels, and going back to those is a trade if it frees memory.
    if (!TryGain(pieces[i], profit) || ratio > 0) Keep(std::move(pieces[i]));
  }
  if (!adjusted_.empty() && !prices.IsFresh()) {
    prices.Set(std::exchange(adjusted_, {}));
  }
}

void Workspace::DrawPrices(PriceList& drawn) {
  if (drawn.IsFresh()) return;
  const double spread = random.LogUniform(kLeastSpread, kMostSpread);
  const auto factor = [&] {
    return std::exp(spread * (2 * random.Uniform() - 1));
  };
  const double level = random.Chance(kChanceOfNoPrices) ? 0 : factor();
  const bool one_by_one = random.Chance(0.5);
  std::vector<double> shaken = prices.prices();
  int64_t ticks = 2 * std::ssize(shaken);
  for (double& price : shaken) {
    if (price == 0) continue;
    price *= one_by_one ? level * factor() : level;
    ticks += 8;
  }
  if (state.score().overflow > 0) {
    shaken[state.timeline().WorstTime()] +=
        repair_rate * random.LogUniform(kLeastRepairShare, 1);
  }
  drawn.Set(std::move(shaken));
  budget.Spend(ticks);
}

}  // namespace shardlens::solver
