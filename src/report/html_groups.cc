// The report on names: cost and memory by prefix, and across repeated layers.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "io/unicode.h"
#include "report/html_sections.h"
#include "report/html_text.h"
#include "report/name_groups.h"
#include "report/page.h"

namespace shardlens::report {
namespace {

constexpr size_t kListedGroups = 12;
constexpr size_t kListedSubgroups = 8;

class GroupTable {
 public:
  explicit GroupTable(const Subject& subject)
      : subject_(subject),
        evaluation_(*subject.evaluation),
        loads_(
            NodeLoads(subject.problem, subject.plan, evaluation_.peak_time)) {}

  // With `subdivide`, each group is followed by its own largest parts.
  std::string Draw(const char* heading, std::vector<NameGroup> groups,
                   bool subdivide) {
    AddRows(std::move(groups), /*nested=*/false, subdivide);
    return Table({heading, "Nodes", "Node cost", "Edge cost", "Share of cost",
                  "Memory at the peak", "Share"},
                 std::exchange(rows_, {}));
  }

 private:
  Load Sum(const NameGroup& group) const {
    Load sum;
    for (const int node : group.nodes) sum += loads_[node];
    return sum;
  }

  // Its shares of the cost and of the peak, added up.
  double Weight(const Load& load) const {
    const auto share = [](Total part, Total whole) {
      return std::abs(static_cast<double>(part)) /
             std::max(1.0, std::abs(static_cast<double>(whole)));
    };
    return share(load.cost(), evaluation_.cost) +
           share(load.usage, evaluation_.peak_usage);
  }

  void AddRows(std::vector<NameGroup> groups, bool nested, bool subdivide) {
    std::vector<std::pair<double, size_t>> order;
    for (size_t i = 0; i < groups.size(); ++i) {
      order.emplace_back(-Weight(Sum(groups[i])), i);
    }
    std::ranges::sort(order);
    const size_t most = nested ? kListedSubgroups : kListedGroups;
    Load rest;
    for (size_t rank = 0; rank < order.size(); ++rank) {
      const NameGroup& group = groups[order[rank].second];
      if (rank >= most) {
        rest += Sum(group);
        continue;
      }
      AddRow(group.key.empty() ? "(no name)" : Escape(io::Printable(group.key)),
             Sum(group), nested);
      if (!subdivide) continue;
      auto parts = GroupByPrefix(subject_.problem, group.nodes);
      if (parts.size() == 1) continue;
      AddRows(std::move(parts), /*nested=*/true, /*subdivide=*/false);
    }
    if (order.size() > most) {
      AddRow(Count(order.size() - most, "other group"), rest, nested);
    }
  }

  void AddRow(const std::string& label, const Load& load, bool nested) {
    rows_.push_back({nested ? Element("span", label, "nested soft") : label,
                     Exact(load.nodes), subject_.CostText(load.node_cost),
                     subject_.CostText(load.edge_cost),
                     ShareOf(load.cost(), evaluation_.cost),
                     subject_.UsageText(load.usage),
                     ShareOf(load.usage, evaluation_.peak_usage)});
  }

  const Subject& subject_;
  const Evaluation& evaluation_;
  std::vector<Load> loads_;
  std::vector<Row> rows_;
};

}  // namespace

std::string NameGroupSection(const Subject& subject) {
  const Problem& problem = subject.problem;
  if (!subject.evaluation.ok() || !problem.has_names()) return "";
  std::vector<int> nodes(problem.node_count());
  std::iota(nodes.begin(), nodes.end(), 0);
  std::vector<NameGroup> prefixes = GroupByPrefix(problem, nodes);
  if (prefixes.size() == 1 && prefixes[0].key.empty()) return "";

  GroupTable table(subject);
  std::string content =
      Element("p", "The cost of an edge is shared evenly among its nodes.",
              "soft") +
      table.Draw("Prefix", std::move(prefixes), /*subdivide=*/true);
  std::vector<NameGroup> patterns = GroupByPattern(problem, nodes);
  if (std::ranges::any_of(patterns, [](const NameGroup& group) {
        return group.nodes.size() > 1 &&
               group.key.find('*') != std::string::npos;
      })) {
    absl::StrAppend(
        &content, Element("h3", "Across repeats"),
        table.Draw("Pattern", std::move(patterns), /*subdivide=*/false));
  }
  return Section("Cost and memory by name", content);
}

}  // namespace shardlens::report
