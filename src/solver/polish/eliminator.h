// Solves a region exactly by bucket elimination (Dechter, 1999), with the rest
// of the plan fixed. Memory enters only through the variables' charges.

#ifndef SHARDLENS_SOLVER_POLISH_ELIMINATOR_H_
#define SHARDLENS_SOLVER_POLISH_ELIMINATOR_H_

#include <span>
#include <vector>

#include "solver/graph/budget.h"
#include "solver/graph/graph.h"
#include "solver/polish/elimination_order.h"
#include "solver/polish/state.h"
#include "solver/relax/kernels.h"

namespace shardlens::solver {

// Keeps its scratch space between calls.
class Eliminator {
 public:
  Eliminator(const Graph& graph, const Kernels& kernels);

  // The changes that make `labels` cheapest, up to float rounding; ties go to
  // a variable's earlier label. `variables` must have been arranged by
  // `EliminationOrder`. Nothing if the budget ran out.
  std::vector<Change> Solve(std::span<const Variable> variables,
                            const Labeling& labels, Budget& budget);

 private:
  // A table over variables in order of elimination. The first varies fastest,
  // in rows padded to `kLanes`; the table waits in that variable's bucket.
  struct Factor {
    size_t first_cell;
    int first_member;
    int member_count;
    int next_in_bucket;
  };

  std::span<const int> Members(const Factor& factor) const {
    return std::span(members_).subspan(factor.first_member,
                                       factor.member_count);
  }
  float* AddFactor(std::span<const int> members);
  void AddCosts(int position, const Labeling& labels);
  void Eliminate(int position);
  int BestLabel(int position) const;

  const Graph& graph_;
  const Kernels& kernels_;
  std::span<const Variable> variables_;
  std::vector<int> position_of_;
  std::vector<int> buckets_;
  std::vector<Factor> factors_;
  std::vector<int> members_;
  Floats cells_;
  size_t cells_used_ = 0;
  std::vector<int> chosen_;
  int64_t ticks_ = 0;

  // For one bucket: the variables that remain, the count of each, and how far
  // each summand moves when one of them does.
  std::vector<int> scope_;
  std::vector<int> digits_;
  std::vector<Summand> summands_;
  std::vector<int> jumps_;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_POLISH_ELIMINATOR_H_
