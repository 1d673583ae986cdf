// The report on memory: its use over time, and its holders.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "problem/usage_profile.h"
#include "report/chart.h"
#include "report/html_sections.h"
#include "report/html_text.h"
#include "report/page.h"

namespace shardlens::report {
namespace {

using problem::UsageStep;

// Larger times are drawn from their own origin, lest doubles blur them.
constexpr int64_t kLargestPlainTime = 1'000'000;

Point ToPoint(const UsageStep& step, int64_t origin) {
  return {static_cast<double>(Total{step.time} - origin),
          static_cast<double>(step.usage)};
}

Series UsageSeries(std::string label, std::string css_class,
                   const std::vector<UsageStep>& profile, int64_t origin) {
  Series series{std::move(label), std::move(css_class), {}, /*filled=*/true};
  for (const UsageStep& step : profile) {
    series.points.push_back(ToPoint(step, origin));
  }
  series.points.pop_back();  // The last step only marks the end.
  return series;
}

// From zero to a little above everything drawn.
Axis UsageAxis(const std::vector<Series>& all_series) {
  Axis axis{.low = 0, .high = 1, .whole = true};
  for (const Series& series : all_series) {
    for (const Point& point : series.points) {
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
  if (const UsageStep peak = problem::Peak(used); peak.usage > 0) {
    chart.marker = ToPoint(peak, origin);
  }
  // A limit far above all use would flatten the curves.
  const Total highest =
      std::max(problem::Peak(least).usage, problem::Peak(used).usage);
  if (subject.usage_limit && *subject.usage_limit / 5 <= highest) {
    const Point start = ToPoint({begin, *subject.usage_limit}, origin);
    chart.series.push_back({"limit", "limit", {start}});
  }
  chart.y = UsageAxis(chart.series);
  chart.y.unit = subject.problem.units().usage;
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
    const int64_t usage = problem.usages(node)[plan[node]];
    if (problem::IsLive(problem, node, time) && usage != 0) {
      holders.push_back({node, usage});
    }
  }
  std::ranges::stable_sort(holders, std::greater{}, &Holder::usage);
  return holders;
}

std::string HolderTable(const Subject& subject, const Plan& plan,
                        const UsageStep& peak) {
  const Problem& problem = subject.problem;
  const std::vector<Holder> holders = Holders(problem, plan, peak.time);
  std::vector<Row> rows;
  Total rest = peak.usage;
  for (const auto& [node, usage] : Listed(holders)) {
    const Interval interval = problem.interval(node);
    rows.push_back({subject.NodeText(node),
                    subject.StrategyText(node, plan[node]),
                    absl::StrCat("[", interval.begin, ", ", interval.end, ")"),
                    subject.UsageText(std::ranges::min(problem.usages(node))),
                    subject.UsageText(usage), ShareOf(usage, peak.usage)});
    rest -= usage;
  }
  if (holders.size() > rows.size()) {
    rows.push_back({Count(holders.size() - rows.size(), "other node"), "", "",
                    "", subject.UsageText(rest), ShareOf(rest, peak.usage)});
  }
  return Table(
      {"Node", "Strategy", "Interval", "Its smallest", "Usage", "Share"}, rows);
}

}  // namespace

std::string MemorySection(const Subject& subject) {
  const Problem& problem = subject.problem;
  const char* heading = "Memory over time";
  const auto least =
      problem::UsageProfile(problem, problem::SmallestPlan(problem));
  if (least.empty()) {
    return Section(heading, Element("p", "No node holds memory."));
  }
  const auto used = subject.evaluation.ok()
                        ? problem::UsageProfile(problem, subject.plan)
                        : std::vector<UsageStep>();
  std::string text;
  if (const UsageStep peak = problem::Peak(used); peak.usage > 0) {
    text = absl::StrFormat("The plan peaks at <b>%s</b> at time %d. ",
                           subject.UsageText(peak.usage), peak.time);
  }
  absl::StrAppend(
      &text,
      subject.usage_limit
          ? "The limit is " + subject.UsageText(*subject.usage_limit)
          : "There is no limit",
      "; the least possible peak is ",
      subject.UsageText(problem::Peak(least).usage), ".");
  return Section(heading,
                 Element("p", text) + MemoryChart(subject, least, used));
}

std::string PeakSection(const Subject& subject) {
  const bool has_plan = subject.evaluation.ok();
  const Plan plan =
      has_plan ? subject.plan : problem::SmallestPlan(subject.problem);
  const UsageStep peak = problem::Peak(subject.problem, plan);
  if (peak.usage == 0) return "";
  const std::string text = absl::StrCat(
      "At time ", peak.time,
      has_plan ? "." : ", with every node at its smallest strategy.");
  return Section("Who holds memory at the peak",
                 Element("p", text) + HolderTable(subject, plan, peak));
}

}  // namespace shardlens::report
