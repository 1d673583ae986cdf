// One thread's search of one part of the reduced graph. Dives propose plans;
// each is polished and then fused with the best. The root relaxation, and on
// small graphs branch and bound, raise the bound.

#ifndef SHARDLENS_SOLVER_RUN_PART_SEARCH_H_
#define SHARDLENS_SOLVER_RUN_PART_SEARCH_H_

#include <memory>
#include <optional>
#include <vector>

#include "base/random.h"
#include "solver/branch/branch_and_bound.h"
#include "solver/dive/dive.h"
#include "solver/dive/root_relaxation.h"
#include "solver/graph/budget.h"
#include "solver/graph/techniques.h"
#include "solver/polish/polisher.h"
#include "solver/polish/portfolio.h"

namespace shardlens::solver {

// A plan for one part. Immutable once shared.
struct PartPlan {
  Labeling labels;
  Score score;
  // Those it was polished with; empty if it was not.
  std::vector<double> prices = {};
};
using PartPlanPtr = std::shared_ptr<const PartPlan>;

// What a step of the search has to tell.
struct Findings {
  // Null unless it beats the shared plan.
  PartPlanPtr plan;
  // No plan costs less, except perhaps those that have been reported.
  Wide bound = 0;
  // No valid plan is left to find that beats those reported.
  bool closed = false;
  // The relaxation's memory prices; may be empty.
  std::vector<double> prices = {};
};

// What sets one search of a part apart from the others.
struct Assignment {
  // Whether it works on the bound; one search of each part must.
  bool proves = true;
  // About how much memory branching may take before it goes depth first.
  int64_t tree_bytes = 0;
  // A plan to begin from, valid or not; may be empty.
  Labeling hint;
};

class PartSearch {
 public:
  PartSearch(const Graph& graph, Assignment assignment,
             const Techniques& techniques, base::Random& random,
             Budget& budget);

  // Does a little work: at most about a second's. `shared` is the best plan
  // that any thread has reported, which may not be valid. Not to be called
  // again once the findings are closed.
  Findings Step(const PartPlanPtr& shared);

  enum Activity { kDive, kRedive, kPolish, kTighten, kBranch, kActivityCount };

 private:
  std::optional<Wide> Cutoff() const;
  void Adopt(const PartPlan& plan);
  void Compete(Labeling labels, Duals duals, int64_t patience);
  DiveStyle DrawStyle();
  void FreshDive();
  void Redive();
  void Branch();
  void ShareOutProving();
  void RunNextActivity();

  const Graph& graph_;
  const Techniques& techniques_;
  base::Random& random_;
  Budget& budget_;
  Assignment assignment_;
  // About the ticks in which polishing visits each node a few times.
  int64_t pass_ticks_;
  int steps_ = 0;
  Portfolio portfolio_;
  RootRelaxation root_;
  std::unique_ptr<Polisher> best_;
  std::unique_ptr<BranchAndBound> tree_;
  PartPlanPtr last_shared_;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_RUN_PART_SEARCH_H_
