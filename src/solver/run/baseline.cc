#include "solver/run/baseline.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/hash_map.h"
#include "solver/explain/infeasibility.h"
#include "solver/graph/exclusions.h"

namespace shardlens {
namespace {

Wide LeastCost(const Problem& problem) {
  Wide sum = 0;
  for (int node = 0; node < problem.node_count(); ++node) {
    sum += std::ranges::min(problem.costs(node));
  }
  base::HashMap<const int64_t*, int64_t> least;
  for (int edge = 0; edge < problem.edge_count(); ++edge) {
    const std::span<const int64_t> costs = problem.edge_costs(edge);
    const auto [entry, is_new] = least.try_emplace(costs.data());
    if (is_new) entry->second = std::ranges::min(costs);
    sum += entry->second;
  }
  return sum;
}

// The allowed strategy that uses least, and of those the cheapest; or -1.
int SmallestStrategy(const Problem& problem, const Rules& rules,
                     const Exclusions& exclusions, int node) {
  const std::span<const int64_t> costs = problem.costs(node);
  const std::span<const int64_t> usages = problem.usages(node);
  const bool uses_memory = !problem.interval(node).empty();
  const auto key = [&](int i) {
    return std::pair(uses_memory ? usages[i] : 0, costs[i]);
  };
  const std::vector<bool>* excluded = exclusions.Of(node);
  int best = -1;
  for (int i = 0; i < std::ssize(costs); ++i) {
    if ((excluded != nullptr && (*excluded)[i]) ||
        (rules.strict && costs[i] >= kForbiddenCost)) {
      continue;
    }
    if (best < 0 || key(i) < key(best)) best = i;
  }
  return best;
}

}  // namespace

Baseline FindBaseline(const Problem& problem, const Rules& rules,
                      std::optional<Total> limit) {
  Baseline baseline;
  baseline.bound = LeastCost(problem);
  const Exclusions exclusions(problem, rules);
  for (int node = 0; node < problem.node_count(); ++node) {
    baseline.plan.push_back(SmallestStrategy(problem, rules, exclusions, node));
    if (baseline.plan.back() < 0) {
      baseline.infeasibility = ExplainNoStrategy(problem, rules, node);
      return baseline;
    }
  }
  baseline.infeasibility =
      ExplainOverflow(problem, rules, baseline.plan, limit);
  return baseline;
}

}  // namespace shardlens
