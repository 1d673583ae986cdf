// The report on what more memory would be worth.

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "report/html_sections.h"
#include "report/html_text.h"
#include "report/page.h"

namespace shardlens::report {
namespace {

// What the plan would save if every term were at its cheapest: more than any
// amount of memory can buy.
Total GreatestSaving(const Problem& problem, Total cost) {
  for (int node = 0; node < problem.node_count(); ++node) {
    cost -= std::ranges::min(problem.costs(node));
  }
  for (int edge = 0; edge < problem.edge_count(); ++edge) {
    cost -= std::ranges::min(problem.edge_costs(edge));
  }
  return cost;
}

std::string SavingSentence(const Subject& subject, double total_price,
                           Total limit) {
  const Total cost = subject.result->cost;
  const double extra_memory = 0.01 * static_cast<double>(limit);
  const double saving =
      std::min(total_price * extra_memory,
               static_cast<double>(GreatestSaving(subject.problem, cost)));
  const Units& units = subject.problem.units();
  const std::string share =
      cost > 0
          ? absl::StrCat(", or ", Percent(saving / static_cast<double>(cost)),
                         " of the cost")
          : "";
  return absl::StrFormat(
      "<b>Estimate:</b> 1%% more memory (%s) would save about <b>%s</b>%s.",
      Estimate(extra_memory, units.usage),
      Estimate(saving * subject.cost_unit, units.cost), share);
}

std::string PriceTable(const Subject& subject, double total_price) {
  std::vector<MemoryPrice> prices = subject.result->memory_prices;
  std::ranges::stable_sort(prices, std::greater{}, &MemoryPrice::price);
  std::vector<Row> rows;
  for (const auto& [time, price] : Listed(prices)) {
    rows.push_back(
        {absl::StrCat(time),
         Estimate(price * subject.cost_unit, subject.problem.units().cost),
         ShareBar(price / total_price)});
  }
  return Table({"Scarce at time", "Saving per unit of memory", "Share"}, rows);
}

}  // namespace

std::string PriceSection(const Subject& subject) {
  if (subject.result == nullptr || !subject.evaluation.ok() ||
      !subject.usage_limit) {
    return "";
  }
  const char* heading = "What memory is worth";
  double total_price = 0;
  for (const MemoryPrice& entry : subject.result->memory_prices) {
    total_price += entry.price;
  }
  if (total_price <= 0) {
    return Section(heading, Element("p",
                                    "The search put no price on memory, so "
                                    "there is no estimate of a saving."));
  }
  return Section(
      heading,
      absl::StrCat(Element("p", SavingSentence(subject, total_price,
                                               *subject.usage_limit)),
                   Element("p",
                           "This extends the solver's memory prices in a "
                           "straight line, while real savings come in steps. "
                           "Solve with a higher limit to be sure.",
                           "soft"),
                   PriceTable(subject, total_price)));
}

}  // namespace shardlens::report
