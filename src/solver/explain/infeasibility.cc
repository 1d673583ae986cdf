#include "solver/explain/infeasibility.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "problem/checked_problem.h"
#include "problem/listing.h"
#include "problem/usage_profile.h"
#include "shardlens/names.h"
#include "shardlens/problem.h"
#include "shardlens/quantity.h"
#include "solver/explain/conflict.h"
#include "solver/explain/premise.h"

namespace shardlens::solver {
namespace {

constexpr size_t kMostNamedPremises = 20;
constexpr size_t kMostNamedHolders = 5;

class ConflictWriter {
 public:
  explicit ConflictWriter(const problem::CheckedProblem& checked)
      : problem_(checked.problem()), limit_(checked.hard_limit().value_or(0)) {}

  std::string Write(const Conflict& conflict) const {
    const Premises& premises = conflict.premises;
    const auto count = [&](Premise::Kind kind) {
      return std::ranges::count(premises, kind, &Premise::kind);
    };
    if (!premises.empty() && count(Premise::Kind::kEdgeBan) == 0) {
      if (count(Premise::Kind::kLimit) > 0) return Overflow(premises);
      return absl::StrCat("node ",
                          NodeLabel(problem_, premises[0]->choices.node),
                          " has no strategy left under ", List(premises, ", "));
    }
    if (conflict.irreducible) {
      return "no plan meets all of these: " + List(premises, "; ");
    }
    if (premises.size() <= kMostNamedPremises) {
      return "no plan meets all of these, though fewer may be to blame: " +
             List(premises, "; ");
    }
    return "every plan that keeps to the limit and the rules chooses a "
           "forbidden cost, which strict bans; the search ended before it had "
           "narrowed down where";
  }

 private:
  std::string Memory(Total usage) const {
    return FormatQuantity(usage, problem_.units().usage);
  }

  std::string Describe(const Premise& premise) const {
    switch (premise.kind) {
      case Premise::Kind::kPin:
        return "pin " + ChoiceSetLabel(problem_, premise.choices);
      case Premise::Kind::kForbid:
        return "forbid " + ChoiceSetLabel(problem_, premise.choices);
      case Premise::Kind::kNodeBan:
        return "the ban on forbidden costs at node " +
               NodeLabel(problem_, premise.choices.node);
      case Premise::Kind::kEdgeBan:
        return "the ban on forbidden costs at " +
               EdgeLabel(problem_, premise.edge);
      case Premise::Kind::kLimit:
        break;
    }
    return absl::StrCat("the limit of ", Memory(limit_), " at time ",
                        premise.time);
  }

  // Limits come last, and are named even if the list is cut short.
  std::string List(const Premises& premises, const char* separator) const {
    const auto few = [&](auto begin, auto end) {
      return problem::ListFew(
          Premises(begin, end),
          [&](const Premise* one) { return Describe(*one); }, separator,
          kMostNamedPremises);
    };
    const auto limits =
        std::ranges::find(premises, Premise::Kind::kLimit, &Premise::kind);
    return absl::StrCat(few(premises.begin(), limits),
                        limits == premises.end() ? "" : separator,
                        few(limits, premises.end()));
  }

  int64_t LeastUsage(int node, const Premises& on_node) const {
    int64_t least = std::numeric_limits<int64_t>::max();
    for (int strategy = 0; strategy < problem_.strategy_count(node);
         ++strategy) {
      if (std::ranges::none_of(on_node, [&](const Premise* premise) {
            return premise->RulesOut(strategy);
          })) {
        least = std::min(least, problem_.usages(node)[strategy]);
      }
    }
    return least;
  }

  // For premises on single nodes, followed by the limit at one time.
  std::string Overflow(const Premises& premises) const {
    const int64_t time = premises.back()->time;
    std::map<int, Premises> on_node;
    for (const Premise* premise : premises) {
      if (premise->OnOneNode())
        on_node[premise->choices.node].push_back(premise);
    }
    Total needed = 0;
    // Amounts are negated, so that the largest come first.
    std::vector<std::pair<Total, int>> holders;
    std::vector<std::pair<Total, int>> rises;
    for (int node = 0; node < problem_.node_count(); ++node) {
      if (!problem::IsLive(problem_, node, time)) continue;
      const Total smallest = LeastUsage(node, {});
      const Total usage =
          on_node.contains(node) ? LeastUsage(node, on_node[node]) : smallest;
      needed += usage;
      if (usage > 0) holders.emplace_back(-usage, node);
      if (usage > smallest) rises.emplace_back(smallest - usage, node);
    }
    std::ranges::sort(holders);
    std::ranges::sort(rises);
    holders.resize(std::min(holders.size(), kMostNamedHolders));
    const auto holder = [&](const auto& entry) {
      return absl::StrCat("node ", NodeLabel(problem_, entry.second), " (",
                          Memory(-entry.first), ")");
    };
    const auto rise = [&](const auto& entry) {
      return absl::StrCat(List(on_node[entry.second], ", "), " adds ",
                          Memory(-entry.first));
    };
    return absl::StrCat(
        "at time ", time, " the least memory needed is ", Memory(needed),
        ", which is ", Memory(needed - limit_), " over the limit of ",
        Memory(limit_), holders.empty() ? "" : "; heaviest there: ",
        problem::ListFew(holders, holder), rises.empty() ? "" : "; ",
        problem::ListFew(rises, rise, "; ", kMostNamedPremises));
  }

  const Problem& problem_;
  Total limit_;
};

}  // namespace

std::string ExplainInfeasibility(const problem::CheckedProblem& checked,
                                 const ExplainTools& tools) {
  if (checked.hard_limit().value_or(0) < 0 &&
      problem::LeastPeak(checked.problem()) == 0) {
    return "the limit is negative, and usage starts at 0";
  }
  const std::vector<Premise> premises = ListPremises(checked);
  return ConflictWriter(checked).Write(FindConflict(checked, premises, tools));
}

}  // namespace shardlens::solver
