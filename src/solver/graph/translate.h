// Turns the user's problem and rules into a graph.

#ifndef SHARDLENS_SOLVER_GRAPH_TRANSLATE_H_
#define SHARDLENS_SOLVER_GRAPH_TRANSLATE_H_

#include <optional>

#include "problem/checked_problem.h"
#include "solver/graph/budget.h"
#include "solver/graph/graph.h"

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

struct Translation {
  // Its first nodes and their labels are the problem's nodes and strategies;
  // the others stand for combinations of the nodes of a wider edge.
  Graph graph;
  // Whether plans cost the same as in the problem. They cost less if such an
  // edge was too large to represent.
  bool exact = true;
  // Under `kAvoid`, a lower bound on every plan that was banned, if any was.
  std::optional<Wide> ban_floor;
};

// None if the budget ran out.
std::optional<Translation> Translate(const problem::CheckedProblem& checked,
                                     ForbiddenCosts forbidden, Budget& budget);

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_GRAPH_TRANSLATE_H_
