// The relaxation of a whole part: where dives start, and where the bound of a
// large part comes from.

#ifndef SHARDLENS_SOLVER_DIVE_ROOT_RELAXATION_H_
#define SHARDLENS_SOLVER_DIVE_ROOT_RELAXATION_H_

#include <optional>

#include "base/random.h"
#include "solver/graph/budget.h"
#include "solver/graph/domains.h"
#include "solver/graph/techniques.h"
#include "solver/relax/duals.h"
#include "solver/relax/relaxation.h"

namespace shardlens::solver {

class RootRelaxation {
 public:
  RootRelaxation(const Graph& graph, const Techniques& techniques,
                 Budget& budget);

  // Call these two first, in order. The first finds the scale of the costs and
  // returns a rough plan; the second cools the duals enough for diving.
  Labeling WarmUp(base::Random& random);
  void Cool();
  // Cools further to raise the bound, and drops the labels that cannot be in a
  // plan that costs less than `cutoff`.
  void Tighten(std::optional<Wide> cutoff);

  // About the cost of a good plan, and of one node or edge in it.
  double total_scale() const { return total_scale_; }
  double scale() const;
  // At `temperature()`.
  const Duals& duals() const { return warm_; }
  double temperature() const;

  // The labels that were not dropped, and a bound on the plans made of them.
  // If `exhausted()`, there is no such plan and the domains are unusable.
  const Domains& promising() const { return promising_; }
  Wide bound() const { return bound_; }
  bool exhausted() const { return exhausted_; }

 private:
  void RaiseBound(Relaxation& relaxation, std::optional<Wide> cutoff);

  const Graph& graph_;
  const Techniques& techniques_;
  Budget& budget_;
  Domains promising_;
  Duals warm_;
  std::optional<Duals> cold_;
  double total_scale_ = 1;
  int tightenings_ = 0;
  Wide bound_;
  bool exhausted_ = false;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_DIVE_ROOT_RELAXATION_H_
