#include "solve/baseline.h"

#include <algorithm>
#include <sstream>
#include <tuple>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "model/exclusions.h"
#include "problem/usage_profile.h"

namespace shardlens {
namespace {

constexpr size_t kNodesNamed = 5;

Wide LeastCost(const Problem& problem) {
  Wide sum = 0;
  for (int node = 0; node < problem.node_count(); ++node) {
    sum += std::ranges::min(problem.costs(node));
  }
  absl::flat_hash_map<const int64_t*, int64_t> least;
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

// Names the rules that keep `node` from its other strategies.
std::string Blame(const Problem& problem, const Rules& rules, int node) {
  std::ostringstream text;
  const char* separator = "";
  for (const auto& [kind, choices] :
       {std::pair("pin", &rules.pins), std::pair("forbid", &rules.forbids)}) {
    for (const Choice& choice : *choices) {
      if (choice.node != node) continue;
      text << std::exchange(separator, ", ") << kind << " " << node << "="
           << choice.strategy;
    }
  }
  if (rules.strict && std::ranges::max(problem.costs(node)) >= kForbiddenCost) {
    text << separator << "the strict ban on forbidden costs of node " << node;
  }
  return text.str();
}

std::string ExplainOverflow(const Problem& problem, const Rules& rules,
                            const Plan& smallest, const UsageStep& peak,
                            Total limit) {
  // Negated, so that the largest come first.
  std::vector<std::pair<Total, int>> heaviest;
  std::vector<std::pair<Total, int>> forced;
  for (int node = 0; node < problem.node_count(); ++node) {
    const Interval interval = problem.interval(node);
    if (peak.time < interval.begin || peak.time >= interval.end) continue;
    const Total usage = problem.usages(node)[smallest[node]];
    const Total extra = usage - std::ranges::min(problem.usages(node));
    heaviest.emplace_back(-usage, node);
    if (extra > 0) forced.emplace_back(-extra, node);
  }
  for (auto* list : {&heaviest, &forced}) {
    std::ranges::sort(*list);
    list->resize(std::min(list->size(), kNodesNamed));
  }
  std::ostringstream text;
  text << "at time " << peak.time << " the least memory needed is "
       << peak.usage << ", which is " << peak.usage - limit
       << " over the limit of " << limit;
  const char* separator = "; heaviest there: ";
  for (const auto& [usage, node] : heaviest) {
    text << std::exchange(separator, ", ") << "node " << node << " (" << -usage
         << ")";
  }
  for (const auto& [extra, node] : forced) {
    text << "; " << Blame(problem, rules, node) << " adds " << -extra;
  }
  return text.str();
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
      baseline.infeasibility = "node " + std::to_string(node) +
                               " has no strategy left under " +
                               Blame(problem, rules, node);
      return baseline;
    }
  }
  if (!limit || rules.overbudget_cost) return baseline;
  UsageStep peak;
  for (const UsageStep& step : UsageProfile(problem, baseline.plan)) {
    if (step.usage > peak.usage) peak = step;
  }
  if (peak.usage > *limit) {
    baseline.infeasibility =
        peak.usage == 0
            ? "the limit is negative, and no memory is in use before the first "
              "interval"
            : ExplainOverflow(problem, rules, baseline.plan, peak, *limit);
  }
  return baseline;
}

}  // namespace shardlens
