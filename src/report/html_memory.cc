// The report on memory: its use over time, its holders, and its worth.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "problem/usage_profile.h"
#include "report/html_chart.h"
#include "report/html_sections.h"
#include "report/html_text.h"

namespace shardlens::html {
namespace {

// Larger times are drawn from their own origin, lest doubles blur them.
constexpr int64_t kLargestPlainTime = 1'000'000;

// The first highest step; one of usage 0 if none is higher.
UsageStep Peak(const std::vector<UsageStep>& profile) {
  UsageStep peak;
  for (const UsageStep& step : profile) {
    if (step.usage > peak.usage) peak = step;
  }
  return peak;
}

Point ToPoint(const UsageStep& step, int64_t origin) {
  return {static_cast<double>(Total{step.time} - origin),
          static_cast<double>(step.usage)};
}

Series UsageSeries(std::string label, std::string css_class,
                   const std::vector<UsageStep>& profile, int64_t origin) {
  Series series{std::move(label), std::move(css_class), {}, /*filled=*/true};
  for (const UsageStep& step : profile) {
    series.steps.push_back(ToPoint(step, origin));
  }
  series.steps.pop_back();  // The last step only marks the end.
  return series;
}

// From zero to a little above everything drawn.
Axis UsageAxis(const std::vector<Series>& all_series) {
  Axis axis{.low = 0, .high = 1, .whole = true};
  for (const Series& series : all_series) {
    for (const Point& point : series.steps) {
      axis.low = std::min(axis.low, point.y);
      axis.high = std::max(axis.high, point.y);
    }
  }
  axis.high += 0.06 * (axis.high - axis.low);
  return axis;
}

// `least` is not empty; `used` is, if there is no plan.
std::string MemoryChart(const Subject& subject,
                        const std::vector<UsageStep>& least,
                        const std::vector<UsageStep>& used) {
  const int64_t begin = least.front().time;
  const int64_t origin =
      begin > kLargestPlainTime || begin < -kLargestPlainTime ? begin : 0;
  Chart chart;
  chart.description = "Memory over time";
  chart.x_label = origin == 0 ? "time" : "time after " + Exact(origin);
  chart.x = {ToPoint(least.front(), origin).x, ToPoint(least.back(), origin).x,
             /*whole=*/true};
  chart.series.push_back(UsageSeries("least possible", "least", least, origin));
  if (!used.empty()) {
    chart.series.push_back(UsageSeries("this plan", "plan", used, origin));
  }
  if (const UsageStep peak = Peak(used); peak.usage > 0) {
    chart.marker = ToPoint(peak, origin);
  }
  // A limit far above all use would flatten the curves.
  const Total highest = std::max(Peak(least).usage, Peak(used).usage);
  if (subject.usage_limit && *subject.usage_limit / 5 <= highest) {
    const Point start = ToPoint({begin, *subject.usage_limit}, origin);
    chart.series.push_back({"limit", "limit", {start}});
  }
  chart.y = UsageAxis(chart.series);
  return Draw(std::move(chart));
}

struct Holder {
  int node;
  int64_t usage;
};

// The nodes that hold memory at `time`, largest first.
std::vector<Holder> Holders(const Problem& problem, const Plan& plan,
                            int64_t time) {
  std::vector<Holder> holders;
  for (int node = 0; node < problem.node_count(); ++node) {
    const Interval interval = problem.interval(node);
    const int64_t usage = problem.usages(node)[plan[node]];
    if (interval.begin <= time && time < interval.end && usage != 0) {
      holders.push_back({node, usage});
    }
  }
  std::ranges::stable_sort(holders, std::greater{}, &Holder::usage);
  return holders;
}

std::string HolderTable(const Problem& problem, const Plan& plan,
                        const UsageStep& peak) {
  const auto share = [&](Total usage) {
    return ShareBar(static_cast<double>(usage) /
                    static_cast<double>(peak.usage));
  };
  const std::vector<Holder> holders = Holders(problem, plan, peak.time);
  std::vector<Row> rows;
  Total rest = peak.usage;
  for (const auto& [node, usage] : Listed(holders)) {
    const Interval interval = problem.interval(node);
    rows.push_back({absl::StrCat(node), absl::StrCat(plan[node]),
                    absl::StrCat("[", interval.begin, ", ", interval.end, ")"),
                    Exact(std::ranges::min(problem.usages(node))), Exact(usage),
                    share(usage)});
    rest -= usage;
  }
  if (holders.size() > rows.size()) {
    rows.push_back({Count(holders.size() - rows.size(), "other node"), "", "",
                    "", Exact(rest), share(rest)});
  }
  return Table(
      {"Node", "Strategy", "Interval", "Its smallest", "Usage", "Share"}, rows);
}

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
  const std::string share =
      cost > 0
          ? absl::StrCat(", or ", Percent(saving / static_cast<double>(cost)),
                         " of the cost")
          : "";
  return absl::StrFormat(
      "<b>Estimate:</b> 1%% more memory (%s) would save about <b>%s</b>%s.",
      Rounded(extra_memory), Rounded(saving * subject.cost_unit), share);
}

std::string PriceTable(const Subject& subject, double total_price) {
  std::vector<MemoryPrice> prices = subject.result->memory_prices;
  std::ranges::stable_sort(prices, std::greater{}, &MemoryPrice::price);
  std::vector<Row> rows;
  for (const auto& [time, price] : Listed(prices)) {
    rows.push_back({absl::StrCat(time), Rounded(price * subject.cost_unit),
                    ShareBar(price / total_price)});
  }
  return Table({"Scarce at time", "Saving per unit of memory", "Share"}, rows);
}

}  // namespace

std::string MemorySection(const Subject& subject) {
  const Problem& problem = subject.problem;
  const std::string heading = Element("h2", "Memory over time");
  const auto least = UsageProfile(problem, SmallestPlan(problem));
  if (least.empty()) {
    return Element("section", heading + Element("p", "No node holds memory."));
  }
  const auto used = subject.evaluation.ok()
                        ? UsageProfile(problem, subject.plan)
                        : std::vector<UsageStep>();
  std::string text;
  if (const UsageStep peak = Peak(used); peak.usage > 0) {
    text = absl::StrFormat("The plan peaks at <b>%s</b> at time %d. ",
                           Exact(peak.usage), peak.time);
  }
  absl::StrAppend(
      &text,
      subject.usage_limit ? "The limit is " + Exact(*subject.usage_limit)
                          : "There is no limit",
      "; the least possible peak is ", Exact(Peak(least).usage), ".");
  return Element("section", heading + Element("p", text) +
                                MemoryChart(subject, least, used));
}

std::string PeakSection(const Subject& subject) {
  const bool has_plan = subject.evaluation.ok();
  const Plan plan = has_plan ? subject.plan : SmallestPlan(subject.problem);
  const UsageStep peak = Peak(UsageProfile(subject.problem, plan));
  if (peak.usage == 0) return "";
  const std::string text = absl::StrCat(
      "At time ", peak.time,
      has_plan ? "." : ", with every node at its smallest strategy.");
  return Element("section", Element("h2", "Who holds memory at the peak") +
                                Element("p", text) +
                                HolderTable(subject.problem, plan, peak));
}

std::string PriceSection(const Subject& subject) {
  if (subject.result == nullptr || !subject.evaluation.ok() ||
      !subject.usage_limit) {
    return "";
  }
  const std::string heading = Element("h2", "What memory is worth");
  double total_price = 0;
  for (const MemoryPrice& entry : subject.result->memory_prices) {
    total_price += entry.price;
  }
  if (total_price <= 0) {
    return Element("section",
                   heading + Element("p",
                                     "The search put no price on memory, so "
                                     "there is no estimate of a saving."));
  }
  return Element(
      "section",
      absl::StrCat(heading,
                   Element("p", SavingSentence(subject, total_price,
                                               *subject.usage_limit)),
                   Element("p",
                           "This extends the solver's memory prices in a "
                           "straight line, while real savings come in steps. "
                           "Solve with a higher limit to be sure.",
                           "soft"),
                   PriceTable(subject, total_price)));
}

}  // namespace shardlens::html
