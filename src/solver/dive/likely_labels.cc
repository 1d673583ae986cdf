#include "solver/dive/likely_labels.h"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace shardlens::solver {

std::optional<Domains> LikelyLabels(const Domains& domains,
                                    const PackedGraph& packed, Budget& budget) {
  const Network& network = packed.network;
  Domains likely = domains;
  std::vector<int> lanes;
  for (size_t s = 0; s < network.sites.size(); ++s) {
    const Site& site = network.sites[s];
    if (site.labels <= kLanes) continue;
    lanes.resize(site.labels);
    std::iota(lanes.begin(), lanes.end(), site.row);
    const auto key = [&](int lane) {
      return std::pair(network.beliefs[lane], lane);
    };

    std::ranges::nth_element(lanes, lanes.begin() + kLanes, {}, key);
    for (const int lane : std::span(lanes).subspan(kLanes)) {
      if (network.marginals[lane] < kNegligibleMarginal) {
        likely.Drop(packed.nodes[s], packed.labels[lane]);
      }
    }
    budget.Spend(18 * int64_t{site.labels});
  }
  if (!likely.EnforceArcConsistency(budget)) return std::nullopt;
  return likely;
}

}  // namespace shardlens::solver
