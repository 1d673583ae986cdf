#include "solver/explain/premise.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "base/hash_map.h"
#include "problem/checked_problem.h"
#include "problem/usage_profile.h"
#include "shardlens/problem.h"
#include "shardlens/rules.h"

namespace shardlens::solver {
namespace {

void AppendBans(const Problem& problem, std::vector<Premise>& premises) {
  for (int node = 0; node < problem.node_count(); ++node) {
    ChoiceSet banned = {node, {}};
    const std::span<const int64_t> costs = problem.costs(node);
    for (int strategy = 0; strategy < std::ssize(costs); ++strategy) {
      if (costs[strategy] >= kForbiddenCost)
        banned.strategies.push_back(strategy);
    }
    if (banned.strategies.empty()) continue;
    premises.push_back({Premise::Kind::kNodeBan, std::move(banned)});
  }
  base::HashMap<const int64_t*, bool> has_bans;
  for (int edge = 0; edge < problem.edge_count(); ++edge) {
    const std::span<const int64_t> costs = problem.edge_costs(edge);
    const auto [table, is_new] = has_bans.try_emplace(costs.data());
    if (is_new) table->second = std::ranges::max(costs) >= kForbiddenCost;
    if (table->second) {
      premises.push_back({.kind = Premise::Kind::kEdgeBan, .edge = edge});
    }
  }
}

}  // namespace

bool Premise::RulesOut(int strategy) const {
  const bool listed = std::ranges::binary_search(choices.strategies, strategy);
  return kind == Kind::kPin ? !listed : listed;
}

std::vector<Premise> ListPremises(const problem::CheckedProblem& checked) {
  const Problem& problem = checked.problem();
  const Rules& rules = checked.rules();
  std::vector<Premise> premises;
  for (const auto [node, strategy] : rules.pins) {
    premises.push_back({Premise::Kind::kPin, {node, {strategy}}});
  }
  for (const ChoiceSet& set : rules.pin_sets) {
    premises.push_back({Premise::Kind::kPin, set});
    std::ranges::sort(premises.back().choices.strategies);
  }
  for (const auto [node, strategy] : rules.forbids) {
    premises.push_back({Premise::Kind::kForbid, {node, {strategy}}});
  }
  if (rules.strict) AppendBans(problem, premises);
  if (!checked.hard_limit()) return premises;
  for (const problem::UsageStep& step :
       problem::UsageProfile(problem, Plan(problem.node_count()))) {
    premises.push_back({.kind = Premise::Kind::kLimit, .time = step.time});
  }
  return premises;
}

std::vector<int64_t> LimitTimes(const Premises& premises) {
  std::vector<int64_t> times;
  for (const Premise* premise : premises) {
    if (premise->kind == Premise::Kind::kLimit) times.push_back(premise->time);
  }
  return times;
}

Interval PositionsWithin(Interval interval, const std::vector<int64_t>& times) {
  return {std::ranges::lower_bound(times, interval.begin) - times.begin(),
          std::ranges::lower_bound(times, interval.end) - times.begin()};
}

}  // namespace shardlens::solver
