// The leaves of a branching tree, best bound first. Threads borrow a leaf, and
// give back what it branched into. Not thread-safe.

#ifndef SHARDLENS_SOLVER_BRANCH_OPEN_LIST_H_
#define SHARDLENS_SOLVER_BRANCH_OPEN_LIST_H_

#include <cstdint>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "solver/branch/subproblem.h"

namespace shardlens::solver {

class OpenList {
 public:
  // Goes depth first while the leaves take more than about `most_bytes`.
  explicit OpenList(int64_t most_bytes) : most_bytes_(most_bytes) {}

  void Push(SubproblemPtr leaf);
  // The next leaf to expand, which counts for `bound()` until it is repaid.
  // Null if there is none to lend.
  SubproblemPtr Borrow();
  // `bound` is that of the leaf that was borrowed.
  void Repay(Wide bound, std::vector<SubproblemPtr> leaves);
  // Forgets the leaves that cannot beat `cutoff`.
  void Prune(Wide cutoff);
  // All that are not on loan, best first, but at most `count`.
  std::vector<SubproblemPtr> Best(size_t count) const;

  // Whether no leaf is left, here or on loan.
  bool empty() const { return open_.empty() && loans_.empty(); }
  // A bound on every plan in the leaves. Must not be empty.
  Wide bound() const;

 private:
  // By bound, then by age, youngest first.
  using Leaves = std::map<std::pair<Wide, int64_t>, SubproblemPtr>;

  SubproblemPtr Remove(Leaves::iterator entry);

  int64_t most_bytes_;
  Leaves open_;
  // The same keys by age, for going depth first.
  std::map<int64_t, Wide> by_age_;
  std::multiset<Wide> loans_;
  int64_t next_age_ = 0;
  int64_t bytes_ = 0;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_BRANCH_OPEN_LIST_H_
