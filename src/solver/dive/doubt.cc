#include "solver/dive/doubt.h"

#include <algorithm>
#include <cmath>

namespace shardlens {

Doubt FindDoubt(const Layout& layout, const Site& site) {
  const auto marginals =
      std::span(layout.network.marginals).subspan(site.row, site.labels);
  Doubt doubt;
  doubt.likeliest =
      static_cast<int>(std::ranges::max_element(marginals) - marginals.begin());
  doubt.spread = 1 - marginals[doubt.likeliest];
  for (int i = 0; i < site.labels; ++i) {
    doubt.mean_charge += marginals[i] * ChargeOf(layout, site, i);
  }
  for (int i = 0; i < site.labels; ++i) {
    doubt.charge_spread +=
        marginals[i] * std::abs(ChargeOf(layout, site, i) - doubt.mean_charge);
  }
  return doubt;
}

}  // namespace shardlens
