// The page on a sharding plan.

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "planner/describe_plan.h"
#include "report/bar_chart.h"
#include "report/html_sections.h"
#include "report/html_text.h"
#include "report/page.h"
#include "shardlens/evaluate.h"
#include "shardlens/planner.h"

namespace shardlens {
namespace report {
namespace {

std::string TextTable(const planner::TextRows& text, size_t most_rows) {
  std::vector<Row> rows;
  for (const std::vector<std::string>& cells : Listed(text, most_rows + 1)) {
    Row& row = rows.emplace_back();
    for (const std::string& cell : cells) row.push_back(Escape(cell));
  }
  const std::string table = Table(rows[0], {rows.begin() + 1, rows.end()});
  if (rows.size() == text.size()) return table;
  return table + Element("p", absl::StrCat(Exact(text.size() - rows.size()),
                                           " more are in the plan's file."));
}

std::string StepTimeSection(const ShardingPlan& plan) {
  BarChart chart;
  chart.parts = {"computation"};
  for (size_t i = 0; i < plan.cost.collective_ns.size(); ++i) {
    chart.parts.emplace_back(CollectiveName(static_cast<Collective>(i)));
  }
  const auto add = [&](const Baseline& column) {
    std::vector<double> values = {static_cast<double>(column.cost.compute_ns)};
    for (const int64_t ns : column.cost.collective_ns) {
      values.push_back(static_cast<double>(ns));
    }
    chart.bars.push_back({Escape(column.name), std::move(values),
                          Quantity(column.cost.step_ns, "ns") +
                              (column.fits ? "" : ", does not fit")});
  };
  add({"this plan", plan.cost, true});
  std::ranges::for_each(plan.baselines, add);
  const planner::TextRows rows = planner::CostRows(plan);
  return Section("Where the modelled time goes",
                 Draw(chart) + TextTable(rows, rows.size()));
}

std::string CollectivesSection(const ShardingPlan& plan) {
  // Runs and time, by what is done, over which axes, and to how many bytes.
  std::map<Row, std::pair<Total, Total>> totals;
  for (const PlanStep& step : plan.steps) {
    if (!step.collective) continue;
    const std::string axes =
        absl::StrJoin(step.axes, ", ", [&](std::string* out, int axis) {
          *out += planner::AxisName(plan.mesh, axis);
        });
    auto& [runs, ns] = totals[{Escape(step.name), Escape(axes),
                               Quantity(step.bytes, "bytes")}];
    runs += step.repeat;
    ns += Total(step.ns) * step.repeat;
  }
  std::vector<std::pair<Total, Row>> ranked;
  for (const auto& [key, total] : totals) {
    Row& row = ranked.emplace_back(-total.second, key).second;
    row.insert(row.end(), {Exact(total.first), Quantity(total.second, "ns"),
                           ShareOf(total.second, plan.cost.step_ns)});
  }
  if (ranked.empty()) return "";
  std::ranges::sort(ranked);
  std::vector<Row> rows;
  for (const auto& entry : Listed(ranked)) rows.push_back(entry.second);
  return Section(
      "The costliest collectives",
      Table({"collective", "axes", "size", "runs", "time", "of the step"},
            rows));
}

}  // namespace
}  // namespace report

std::string PlanningReport(const Planning& planning) {
  using namespace report;  // NOLINT(google-build-using-namespace)
  constexpr size_t kMostInputs = 1000;
  const ShardingPlan& plan = planning.plan;
  const Rules rules;
  const Subject solved{planning.problem,
                       rules,
                       planning.result.plan,
                       &planning.result,
                       Evaluate(planning.problem, planning.result.plan),
                       plan.memory_limit,
                       1};
  std::string body = Tiles(
      {{"Modelled step", Quantity(plan.cost.step_ns, "ns"), "without overlap"},
       {"Simulated step",
        plan.cost.simulated_ns ? Quantity(*plan.cost.simulated_ns, "ns")
                               : "&ndash;",
        "with overlap"},
       {"Estimated peak", Quantity(plan.cost.peak_bytes, "bytes"),
        "of " + Quantity(plan.memory_limit, "bytes") + " a device"},
       {"Gap", Percent(plan.gap()),
        "no plan is under " + Quantity(plan.lower_bound_ns, "ns")}});
  for (const std::string& warning : Listed(plan.warnings)) {
    body += Notice("warn", "Warning", Escape(warning));
  }
  absl::StrAppend(&body, StepTimeSection(plan), CollectivesSection(plan),
                  MemorySection(solved), PeakSection(solved),
                  Section("How the inputs lie",
                          TextTable(planner::InputRows(plan), kMostInputs)));
  return Page({.title = ProblemTitle(planning.problem),
               .kind = "plan",
               .subtitle = {"mesh " + FormatMeshShape(plan.mesh.shape),
                            Count(plan.operations.size(), "operation")},
               .body = body,
               .style = ""});
}

}  // namespace shardlens
