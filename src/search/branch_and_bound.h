// Best-first branch and bound. Each node of the tree propagates memory and
// bans, relaxes, and drops the labels that its certificate rules out; a graph
// that has shrunk enough is reduced again.

#ifndef SHARDLENS_SEARCH_BRANCH_AND_BOUND_H_
#define SHARDLENS_SEARCH_BRANCH_AND_BOUND_H_

#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "model/budget.h"
#include "model/domains.h"
#include "model/random.h"
#include "model/techniques.h"
#include "relax/duals.h"
#include "relax/layout.h"
#include "search/state.h"

namespace shardlens {

class BranchAndBound {
 public:
  // `root` must have been propagated; `bound` must hold for it. `scale` is the
  // typical cost of an edge.
  BranchAndBound(const Domains& root, const Duals& duals, Wide bound,
                 double scale, const Techniques& techniques, Random& random,
                 Budget& budget);
  ~BranchAndBound();

  // Branches once, looking only for plans that cost less than `cutoff`.
  void Step(std::optional<Wide> cutoff);
  // A plan from a dive below the most promising open node.
  Labels DiveAtBest(std::optional<Wide> cutoff, Duals& duals);

  // No plan is left that beats the cutoffs and the plans found.
  bool finished() const { return open_.empty(); }
  // A bound on the plans that are left. There must be some.
  Wide bound() const { return open_.begin()->first.first; }
  // The cheapest valid plan found since the last call.
  std::optional<Labels> TakeFound() { return std::exchange(found_, {}); }
  long nodes = 0;
  size_t open_count() const { return open_.size(); }

 private:
  struct Level;
  struct Subproblem;
  struct Dichotomy;
  using SubproblemPtr = std::unique_ptr<Subproblem>;

  void Push(SubproblemPtr subproblem);
  SubproblemPtr Pop();
  bool IsHopeless(Wide bound) const { return cutoff_ && bound >= *cutoff_; }
  double Temperature(const Subproblem& subproblem) const;
  void Consider(const Subproblem& subproblem, const Labels& labels);
  bool Shrink(Subproblem& subproblem);
  SubproblemPtr Evaluate(SubproblemPtr subproblem);
  SubproblemPtr Child(const Subproblem& parent, const Dichotomy& dichotomy,
                      bool inside);

  const Techniques& techniques_;
  Random& random_;
  Budget& budget_;
  double scale_;
  std::optional<Wide> cutoff_;
  std::optional<Labels> found_;
  // By bound, then newest first.
  std::map<std::pair<Wide, int64_t>, SubproblemPtr> open_;
  // The keys of `open_` by age, for going depth first when memory is short.
  std::map<int64_t, Wide> by_age_;
  int64_t pushed_ = 0;
  int64_t open_bytes_ = 0;
};

}  // namespace shardlens

#endif  // SHARDLENS_SEARCH_BRANCH_AND_BOUND_H_
