// Where a relaxation is undecided, and how much hangs on it.

#ifndef SHARDLENS_SOLVER_DIVE_DOUBT_H_
#define SHARDLENS_SOLVER_DIVE_DOUBT_H_

#include <span>

#include "solver/relax/layout.h"

namespace shardlens {

struct Doubt {
  // The marginal that lies outside the likeliest label, and that label's
  // position in the site.
  double spread = 0;
  int likeliest = 0;
  // The expected memory charge, and the expected distance from it.
  double mean_charge = 0;
  double charge_spread = 0;
};

// The memory charge of the site's `i`th label.
inline double ChargeOf(const Layout& layout, const Site& site, int i) {
  return layout.network.costs[site.row + i] -
         layout.unpriced_costs[site.row + i];
}

Doubt FindDoubt(const Layout& layout, const Site& site);

}  // namespace shardlens

#endif  // SHARDLENS_SOLVER_DIVE_DOUBT_H_
