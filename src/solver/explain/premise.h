// The separate demands that a valid plan meets. A conflict is a set of them
// that no plan meets at once.

#ifndef SHARDLENS_SOLVER_EXPLAIN_PREMISE_H_
#define SHARDLENS_SOLVER_EXPLAIN_PREMISE_H_

#include <cstdint>
#include <vector>

#include "problem/checked_problem.h"
#include "shardlens/problem.h"
#include "shardlens/rules.h"

namespace shardlens::solver {

struct Premise {
  enum class Kind { kPin, kForbid, kNodeBan, kEdgeBan, kLimit };

  Kind kind = Kind::kPin;
  // For the first three kinds: the strategies of one node to keep to, for a
  // pin, or else to avoid. In order.
  ChoiceSet choices;
  // The edge whose forbidden costs are banned.
  int edge = 0;
  // When the limit must hold.
  int64_t time = 0;

  bool OnOneNode() const { return kind <= Kind::kNodeBan; }
  // For a premise on one node.
  bool RulesOut(int strategy) const;
};

// They point into the result of `ListPremises`, and keep its order.
using Premises = std::vector<const Premise*>;

// In the order of their kinds, and limits in the order of time.
std::vector<Premise> ListPremises(const problem::CheckedProblem& checked);

// The times of the limits among `premises`.
std::vector<int64_t> LimitTimes(const Premises& premises);
// The positions in `times` that lie within `interval`.
Interval PositionsWithin(Interval interval, const std::vector<int64_t>& times);

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_EXPLAIN_PREMISE_H_
