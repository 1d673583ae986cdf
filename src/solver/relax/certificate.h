// The lower bound that is reported. Floating point only proposes the duals:
// the bound is derived from them in integers, so no rounding can make it false.

#ifndef SHARDLENS_SOLVER_RELAX_CERTIFICATE_H_
#define SHARDLENS_SOLVER_RELAX_CERTIFICATE_H_

#include <vector>

#include "solver/graph/budget.h"
#include "solver/graph/domains.h"
#include "solver/graph/wide.h"
#include "solver/relax/duals.h"

namespace shardlens::solver {

struct Certificate {
  // No valid plan within the domains costs less.
  Wide bound = 0;
  // At `first_label(node) + label`, for live labels: the same, among the plans
  // that choose it.
  std::vector<Wide> label_bounds;
};

// Valid for any `duals`, even infinite or NaN. The graph must be in normal
// form, and no domain may be empty.
Certificate Certify(const Domains& domains, const Duals& duals, Budget& budget);

// Reduced-cost fixing: drops the labels with which no plan costs less than
// `cutoff`.
void FixByReducedCost(const Certificate& certificate, Wide cutoff,
                      Domains& domains);

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_RELAX_CERTIFICATE_H_
