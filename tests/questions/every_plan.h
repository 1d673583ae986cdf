// The slow twin of the questions: it evaluates every plan.

#ifndef SHARDLENS_TESTS_QUESTIONS_EVERY_PLAN_H_
#define SHARDLENS_TESTS_QUESTIONS_EVERY_PLAN_H_

#include <optional>
#include <utility>

#include "shardlens/evaluate.h"

namespace shardlens {

struct BestPlan {
  Plan plan;
  Total cost = 0;
  Total peak = 0;
};

// Of the cheapest valid plans, one with the lowest peak.
inline std::optional<BestPlan> BestOfEveryPlan(const Problem& problem,
                                               const Rules& rules) {
  std::optional<BestPlan> best;
  Plan plan(problem.node_count());
  while (true) {
    const Evaluation counted = Evaluate(problem, plan, rules).value();
    if (counted.valid() &&
        (!best || std::pair(counted.cost, counted.peak_usage) <
                      std::pair(best->cost, best->peak))) {
      best = {plan, counted.cost, counted.peak_usage};
    }
    int node = 0;
    while (node < problem.node_count() &&
           ++plan[node] == problem.strategy_count(node)) {
      plan[node++] = 0;
    }
    if (node == problem.node_count()) return best;
  }
}

}  // namespace shardlens

#endif  // SHARDLENS_TESTS_QUESTIONS_EVERY_PLAN_H_
