// One thread's search of one part of the reduced graph.

#ifndef SHARDLENS_SEARCH_PART_SEARCH_H_
#define SHARDLENS_SEARCH_PART_SEARCH_H_

#include <memory>
#include <optional>
#include <vector>

#include "model/budget.h"
#include "model/domains.h"
#include "model/random.h"
#include "model/techniques.h"
#include "relax/duals.h"
#include "search/branch_and_bound.h"
#include "search/dive.h"
#include "search/polisher.h"
#include "search/portfolio.h"

namespace shardlens {

// A plan for one part. Immutable once shared.
struct PartPlan {
  Labels labels;
  Score score;
};
using PartPlanPtr = std::shared_ptr<const PartPlan>;

// What a step of the search has to tell.
struct Findings {
  PartPlanPtr plan;
  // No plan for the part costs less, unless it has been reported.
  Wide bound = 0;
  // No valid plan is left to find that beats those reported.
  bool closed = false;
  // Per time point, if this step has set them.
  std::vector<double> prices;
};

class PartSearch {
 public:
  // Of the searches of one part, the one that `proves` works on the bound.
  PartSearch(const Graph& graph, bool proves, const Techniques& techniques,
             Random& random, Budget& budget);

  // Does a fraction of a second's work. `shared` is the best plan that any
  // thread has reported; there always is one, though it may not be valid.
  Findings Step(const PartPlanPtr& shared);

 private:
  enum Activity { kDive, kRedive, kPolish, kTighten, kBranch };

  std::optional<Wide> Cutoff() const;
  void Start();
  void Tighten(double from, double to, int rounds);
  void Adopt(const PartPlan& plan);
  void Compete(Labels labels, Duals duals);
  DiveStyle DrawStyle();
  void FreshDive();
  void Redive();
  void Branch();

  const Graph& graph_;
  const Techniques& techniques_;
  Random& random_;
  Budget& budget_;
  bool proves_;
  Portfolio portfolio_;
  // About the ticks of one pass over the graph.
  int64_t pass_ticks_;

  // The labels that may still lead to a better plan, and their relaxation.
  Domains promising_;
  Duals root_;
  std::optional<Duals> cold_;
  // The typical cost of an edge; it sets temperatures and tolerances.
  double scale_ = 0;
  int tightenings_ = 0;
  Wide bound_ = 0;
  bool closed_ = false;

  std::unique_ptr<Polisher> best_;
  std::unique_ptr<BranchAndBound> tree_;
  PartPlanPtr last_shared_;
};

}  // namespace shardlens

#endif  // SHARDLENS_SEARCH_PART_SEARCH_H_
