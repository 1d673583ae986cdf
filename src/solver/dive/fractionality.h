// How fractional a node is in the relaxation, and how much hangs on it.

#ifndef SHARDLENS_SOLVER_DIVE_FRACTIONALITY_H_
#define SHARDLENS_SOLVER_DIVE_FRACTIONALITY_H_

#include <span>

#include "solver/relax/packed_graph.h"

namespace shardlens::solver {

struct Fractionality {
  // The marginal that lies outside the likeliest label, and that label's
  // position in the site.
  double spread = 0;
  int likeliest = 0;
  // The expected memory charge, and the expected distance from it.
  double mean_charge = 0;
  double charge_spread = 0;
};

// The memory charge of the site's `i`th label.
inline double ChargeOf(const PackedGraph& packed, const Site& site, int i) {
  return packed.network.costs[site.row + i] -
         packed.unpriced_costs[site.row + i];
}

Fractionality FindFractionality(const PackedGraph& packed, const Site& site);

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_DIVE_FRACTIONALITY_H_
