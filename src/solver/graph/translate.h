// Turns the user's problem and rules into a graph.

#ifndef SHARDLENS_SOLVER_GRAPH_TRANSLATE_H_
#define SHARDLENS_SOLVER_GRAPH_TRANSLATE_H_

#include <optional>
#include <vector>

#include "problem/checked_problem.h"
#include "solver/graph/budget.h"
#include "solver/graph/graph.h"
#include "solver/graph/parallel_for.h"

namespace shardlens::solver {

// What to make of costs of `kForbiddenCost` or more.
enum class ForbiddenCosts {
  // Banned, as `Rules::strict` asks.
  kBan,
  // Banned where their node or edge has a far cheaper choice. The bans make
  // the graph small, and `Translation::ban_floor` keeps bounds true.
  kAvoid,
  // Paid like any other cost.
  kPay,
};

// What is known of the plans that `kAvoid` has banned.
struct BanFloor {
  // A lower bound on the plans that break bans of `count` nodes or edges.
  Wide Breaking(int count) const { return least_total + count * least_premium; }

  // The sum of every node's and edge's least cost, and the least by which a
  // banned cost passes that of its own node or edge.
  Wide least_total;
  Wide least_premium;
};

struct Translation {
  // Its first nodes and their labels are the problem's nodes and strategies;
  // the others stand for combinations of the nodes of a wider edge.
  Graph graph;
  // Under `kAvoid`, if anything was banned.
  std::optional<BanFloor> ban_floor;
};

// `paying` is empty, or marks nodes of the problem: `kAvoid` bans nothing at
// those, nor on the edges among them. None if the budget ran out.
std::optional<Translation> Translate(const problem::CheckedProblem& checked,
                                     ForbiddenCosts forbidden, Budget& budget,
                                     const std::vector<bool>& paying = {},
                                     const ParallelFor& parallel = {});

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_GRAPH_TRANSLATE_H_
