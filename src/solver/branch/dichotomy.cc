#include "solver/branch/dichotomy.h"

#include <algorithm>
#include <utility>

#include "solver/dive/doubt.h"

namespace shardlens {
namespace {

constexpr size_t kMemoryCuts = 3;

}  // namespace

std::vector<Dichotomy> ProposeDichotomies(const Layout& layout,
                                          Budget& budget) {
  const std::vector<Site>& sites = layout.network.sites;
  std::vector<Doubt> doubts;
  std::vector<std::pair<double, int>> by_memory;
  std::pair<double, int> best_connected = {-1, -1};
  for (int s = 0; s < std::ssize(sites); ++s) {
    const Doubt& doubt = doubts.emplace_back(FindDoubt(layout, sites[s]));
    if (doubt.charge_spread > 0) {
      by_memory.emplace_back(-doubt.charge_spread, s);
    }
    best_connected =
        std::max(best_connected, {doubt.spread * (1 + sites[s].degree), s});
  }
  std::ranges::sort(by_memory);
  by_memory.resize(std::min(by_memory.size(), kMemoryCuts));
  budget.Spend(100 * std::ssize(sites) + 3 * std::ssize(layout.labels));

  std::vector<Dichotomy> dichotomies;
  for (const auto& [score, s] : by_memory) {
    Dichotomy& dichotomy =
        dichotomies.emplace_back(Dichotomy{layout.nodes[s], {}});
    for (int i = 0; i < sites[s].labels; ++i) {
      if (ChargeOf(layout, sites[s], i) <= doubts[s].mean_charge) {
        dichotomy.inside.push_back(layout.LabelsOf(sites[s])[i]);
      }
    }
  }
  if (const int s = best_connected.second; s >= 0) {
    dichotomies.push_back(
        {layout.nodes[s], {layout.LabelsOf(sites[s])[doubts[s].likeliest]}});
  }
  return dichotomies;
}

}  // namespace shardlens
