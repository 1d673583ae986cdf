#include "solver/explain/infeasibility.h"

#include <algorithm>
#include <sstream>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "problem/usage_profile.h"

namespace shardlens {
namespace {

constexpr size_t kMostNamed = 5;

// The pins and forbids of one node, or of all.
std::vector<std::string> NameRules(const Rules& rules,
                                   std::optional<int> node) {
  std::vector<std::string> names;
  for (const auto& [kind, choices] :
       {std::pair("pin ", &rules.pins), std::pair("forbid ", &rules.forbids)}) {
    for (const Choice& choice : *choices) {
      if (node && choice.node != *node) continue;
      names.push_back(absl::StrCat(kind, choice.node, "=", choice.strategy));
    }
  }
  if (names.size() > kMostNamed) {
    names[kMostNamed] =
        absl::StrCat("and ", names.size() - kMostNamed, " more");
    names.resize(kMostNamed + 1);
  }
  return names;
}

// What keeps `node` from some of its strategies.
std::string Blame(const Problem& problem, const Rules& rules, int node) {
  std::vector<std::string> names = NameRules(rules, node);
  if (rules.strict && (names.empty() || std::ranges::max(problem.costs(node)) >=
                                            kForbiddenCost)) {
    names.push_back(absl::StrCat("the ban on forbidden costs at node ", node));
  }
  return absl::StrJoin(names, ", ");
}

}  // namespace

std::string ExplainNoStrategy(const Problem& problem, const Rules& rules,
                              int node) {
  return absl::StrCat("node ", node, " has no strategy left under ",
                      Blame(problem, rules, node));
}

std::string ExplainOverflow(const Problem& problem, const Rules& rules,
                            const Plan& smallest, std::optional<Total> limit) {
  if (!limit || rules.overbudget_cost) return "";
  const problem::UsageStep peak = problem::Peak(problem, smallest);
  if (peak.usage <= *limit) return "";
  if (peak.usage == 0) return "the limit is negative, and usage starts at 0";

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
    list->resize(std::min(list->size(), kMostNamed));
  }
  std::ostringstream text;
  text << "at time " << peak.time << " the least memory needed is "
       << peak.usage << ", which is " << peak.usage - *limit
       << " over the limit of " << *limit;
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

std::string ExplainBans(const Problem& /*problem*/, const Rules& rules,
                        std::optional<Total> /*limit*/) {
  std::string text =
      "every plan that fits chooses a forbidden cost, which strict bans";
  if (const std::vector<std::string> names = NameRules(rules, std::nullopt);
      !names.empty()) {
    absl::StrAppend(&text, ", given ", absl::StrJoin(names, ", "));
  }
  return text;
}

std::string solver::ExplainInfeasibility(const problem::CheckedProblem& checked,
                                         const ExplainTools& /*tools*/) {
  const Problem& problem = checked.problem();
  const Plan smallest = checked.SmallestPlan();
  for (int node = 0; node < problem.node_count(); ++node) {
    if (smallest[node] != kUndecided) continue;
    return ExplainNoStrategy(problem, checked.rules(), node);
  }
  return checked.PlainlyInfeasible()
             ? ExplainOverflow(problem, checked.rules(), smallest,
                               checked.usage_limit())
             : ExplainBans(problem, checked.rules(), checked.usage_limit());
}

}  // namespace shardlens
