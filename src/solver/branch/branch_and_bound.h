// Best-first branch and bound. Each subproblem propagates memory and bans,
// relaxes, and drops the labels that its certificate rules out; a graph that
// has shrunk enough is reduced again. Only exact bounds prune.

#ifndef SHARDLENS_SOLVER_BRANCH_BRANCH_AND_BOUND_H_
#define SHARDLENS_SOLVER_BRANCH_BRANCH_AND_BOUND_H_

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <utility>

#include "base/random.h"
#include "solver/branch/dichotomy.h"
#include "solver/dive/dive.h"
#include "solver/dive/root_relaxation.h"
#include "solver/graph/budget.h"
#include "solver/graph/techniques.h"

namespace shardlens::solver {

class BranchAndBound {
 public:
  // Searches the root's promising labels, which must not be exhausted. Goes
  // depth first while the open subproblems take more than about `most_bytes`.
  BranchAndBound(const RootRelaxation& root, int64_t most_bytes,
                 const Techniques& techniques, base::Random& random,
                 Budget& budget);
  ~BranchAndBound();

  // Branches once, looking only for plans that cost less than `cutoff`.
  void Step(std::optional<Wide> cutoff);
  // A plan from a dive in one of the most promising open subproblems.
  Labeling DiveBelow(const DiveStyle& style);
  // The cheapest valid plan that `Step` has found since the last call.
  std::optional<Labeling> TakeFound() { return std::exchange(found_, {}); }

  // No plan is left that beats the cutoffs and the plans found. The other
  // methods, except `TakeFound`, need an unfinished search.
  bool finished() const { return open_.empty(); }
  // A bound on the plans that are left.
  Wide bound() const { return open_.begin()->first.first; }

 private:
  struct Subproblem;
  using SubproblemPtr = std::unique_ptr<Subproblem>;

  void Push(SubproblemPtr subproblem);
  SubproblemPtr Pop();
  bool IsHopeless(Wide bound) const { return cutoff_ && bound >= *cutoff_; }
  double Temperature(const Subproblem& subproblem) const;
  void Consider(const Subproblem& subproblem, const Labeling& labels);
  bool Shrink(Subproblem& subproblem);
  SubproblemPtr Bound(SubproblemPtr subproblem);
  SubproblemPtr Child(const Subproblem& parent, const Dichotomy& dichotomy,
                      bool inside);
  void Branch(const Subproblem& parent);

  const Techniques& techniques_;
  base::Random& random_;
  Budget& budget_;
  int64_t most_bytes_;
  double warm_temperature_;
  double total_scale_;
  std::optional<Wide> cutoff_;
  std::optional<Labeling> found_;
  // By bound, then by age, youngest first.
  std::map<std::pair<Wide, int64_t>, SubproblemPtr> open_;
  // The same keys by age, for going depth first when memory is short.
  std::map<int64_t, Wide> by_age_;
  int64_t next_age_ = 0;
  int64_t open_bytes_ = 0;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_BRANCH_BRANCH_AND_BOUND_H_
