#include "solver/dive/fractionality.h"

#include <algorithm>
#include <cmath>

namespace shardlens::solver {

Fractionality FindFractionality(const PackedGraph& packed, const Site& site) {
  const auto marginals =
      std::span(packed.network.marginals).subspan(site.row, site.labels);
  Fractionality fractionality;
  fractionality.likeliest =
      static_cast<int>(std::ranges::max_element(marginals) - marginals.begin());
  fractionality.spread = 1 - marginals[fractionality.likeliest];
  for (int i = 0; i < site.labels; ++i) {
    fractionality.mean_charge += marginals[i] * ChargeOf(packed, site, i);
  }
  for (int i = 0; i < site.labels; ++i) {
    fractionality.charge_spread +=
        marginals[i] *
        std::abs(ChargeOf(packed, site, i) - fractionality.mean_charge);
  }
  return fractionality;
}

}  // namespace shardlens::solver
