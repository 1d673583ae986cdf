// Strong branching: chooses a cut by relaxing both its sides for a few rounds.
// Pseudocosts keep the probes few (Achterberg, Koch and Martin, 2005).

#ifndef SHARDLENS_SOLVER_BRANCH_PROBING_H_
#define SHARDLENS_SOLVER_BRANCH_PROBING_H_

#include <vector>

#include "solver/branch/subproblem.h"
#include "solver/graph/techniques.h"

namespace shardlens::solver {

// The sides of the best cut, less those that propagation proves empty. They
// have the parent's bound and the probes' duals. `gap` is what is left to
// prove; the parent must have a dichotomy.
std::vector<Subproblem> ChooseChildren(const Subproblem& parent, double gap,
                                       double temperature,
                                       const Techniques& techniques,
                                       Budget& budget);

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_BRANCH_PROBING_H_
