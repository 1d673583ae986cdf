#include "solver/branch/dichotomy.h"

#include <algorithm>
#include <utility>

#include "solver/dive/fractionality.h"

namespace shardlens::solver {
namespace {

constexpr size_t kMemoryCuts = 3;

}  // namespace

std::vector<Dichotomy> ProposeDichotomies(const PackedGraph& packed,
                                          Budget& budget) {
  const std::vector<Site>& sites = packed.network.sites;
  std::vector<Fractionality> fractionalities;
  std::vector<std::pair<double, int>> by_memory;
  std::pair<double, int> best_connected = {-1, -1};
  for (int s = 0; s < std::ssize(sites); ++s) {
    const Fractionality& fractionality =
        fractionalities.emplace_back(FindFractionality(packed, sites[s]));
    if (fractionality.charge_spread > 0) {
      by_memory.emplace_back(-fractionality.charge_spread, s);
    }
    best_connected = std::max(
        best_connected, {fractionality.spread * (1 + sites[s].degree), s});
  }
  std::ranges::sort(by_memory);
  by_memory.resize(std::min(by_memory.size(), kMemoryCuts));
  budget.Spend(100 * std::ssize(sites) + 3 * std::ssize(packed.labels));

  std::vector<Dichotomy> dichotomies;
  for (const auto& [score, s] : by_memory) {
    Dichotomy& dichotomy =
        dichotomies.emplace_back(Dichotomy{packed.nodes[s], {}});
    for (int i = 0; i < sites[s].labels; ++i) {
      if (ChargeOf(packed, sites[s], i) <= fractionalities[s].mean_charge) {
        dichotomy.inside.push_back(packed.LabelsOf(sites[s])[i]);
      }
    }
  }
  if (const int s = best_connected.second; s >= 0) {
    dichotomies.push_back(
        {packed.nodes[s],
         {packed.LabelsOf(sites[s])[fractionalities[s].likeliest]}});
  }
  return dichotomies;
}

}  // namespace shardlens::solver
