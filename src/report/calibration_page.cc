// Draws each fitted curve against its measurements.

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "report/chart.h"
#include "report/html_text.h"
#include "report/page.h"
#include "shardlens/calibrate.h"
#include "shardlens/cluster.h"

namespace shardlens {
namespace report::calibration_page {
namespace {

// How far beyond the measured sizes a curve is drawn.
constexpr double kReachFactor = 64;

std::string ErrorText(std::optional<double> error) {
  return error ? Percent(*error) : "n/a";
}

Tile ErrorTile(const char* label, const FitErrors& errors) {
  return {label, ErrorText(errors.leave_one_out),
          absl::StrCat("leave-one-out; ", ErrorText(errors.start),
                       " before the fit")};
}

std::string Overview(const Calibration& fit) {
  std::vector<Tile> tiles;
  if (!fit.curves.empty()) {
    tiles.push_back(ErrorTile("Error on collectives", fit.curve_errors));
  }
  if (!fit.steps.empty()) {
    tiles.push_back(ErrorTile("Error on steps", fit.step_errors));
    tiles.push_back({"Efficiency", Percent(fit.cluster.device.efficiency),
                     "of the datasheet's rates"});
    tiles.push_back({"Overlap", Percent(fit.cluster.overlap),
                     "of what a schedule could hide"});
  }
  std::string html = Tiles(tiles);
  for (const std::string& warning : fit.warnings) {
    html += Notice("warn", "Warning", Escape(warning));
  }
  return html;
}

std::string TierSection(const Calibration& fit) {
  std::vector<Row> rows;
  for (int t = 0; t < std::ssize(fit.cluster.tiers); ++t) {
    const Tier& before = fit.start.tiers[t];
    const Tier& after = fit.cluster.tiers[t];
    rows.push_back(
        {absl::StrCat(t, " ", Escape(after.name)),
         Rounded(before.bandwidth / 1e9), Rounded(after.bandwidth / 1e9),
         Estimate(before.latency, "s"), Estimate(after.latency, "s")});
  }
  std::string html = Table(
      {"Tier", "GB/s before", "Fitted", "Latency before", "Fitted"}, rows);
  if (!fit.unmeasured.empty()) {
    html +=
        Element("p", absl::StrCat("Priced by these rates alone: ",
                                  absl::StrJoin(fit.unmeasured, ", "), "."));
  }
  return Section("Tiers", html);
}

std::string CurveSection(const Cluster& start, const FittedCurve& curve) {
  const auto series = [](const char* label, std::string css_class,
                         Shape shape) {
    return Series{
        .label = label, .css_class = std::move(css_class), .shape = shape};
  };
  Series before = series("before the fit", Tone(1), Shape::kLine);
  Series fitted = series("fitted", Tone(0), Shape::kLine);
  Series high =
      series("two standard deviations", Tone(0) + " dashed", Shape::kLine);
  Series low = series("", high.css_class, Shape::kLine);
  Series measured = series("measured", Tone(2), Shape::kPoints);
  Series next = series("worth measuring next", Tone(3), Shape::kPoints);

  double first = curve.measured.front().bytes / kReachFactor;
  double last = curve.measured.back().bytes * kReachFactor;
  std::vector<std::string> sizes;
  for (const FittedCurve::Estimate& estimate : curve.measure_next) {
    next.points.push_back({estimate.bytes, estimate.seconds});
    sizes.push_back(Estimate(estimate.bytes, "bytes"));
    first = std::min(first, estimate.bytes);
    last = std::max(last, estimate.bytes);
  }
  for (const auto& [bytes, seconds, uncertainty] : curve.estimates) {
    if (bytes < first || bytes > last) continue;
    before.points.push_back(
        {bytes,
         PriceCollective(start, curve.collective, curve.span, bytes).seconds});
    fitted.points.push_back({bytes, seconds});
    high.points.push_back({bytes, seconds * std::exp(2 * uncertainty)});
    low.points.push_back({bytes, seconds * std::exp(-2 * uncertainty)});
  }
  for (const auto& [bytes, times] : curve.measured) {
    measured.points.push_back({bytes, times.measured_seconds});
  }

  const std::string name = DescribeCollective(curve.collective, curve.span);
  Chart chart = {.description = "The time of " + name + " by its size",
                 .x_label = "size",
                 .x = {.log = true, .unit = "bytes"},
                 .y = {.log = true, .unit = "s"},
                 .series = {before, high, low, fitted, measured, next},
                 .y_label = "time"};
  FitAxes(chart);
  const std::string text = absl::StrCat(
      "Leave-one-out error ", ErrorText(curve.errors.leave_one_out), " on ",
      Count(curve.measured.size(), "size"), "; ", ErrorText(curve.errors.start),
      " before the fit.",
      sizes.empty() ? ""
                    : " Measure next: " + absl::StrJoin(sizes, ", ") + ".");
  return Section(name, Element("p", text) + Draw(std::move(chart)));
}

std::string StepSection(const std::vector<FittedStep>& steps) {
  Series exact = {"exact", Tone(0) + " dashed", {}, false, Shape::kLine};
  Series before = {"before the fit", Tone(1), {}, false, Shape::kPoints};
  Series fitted = {"fitted", Tone(0), {}, false, Shape::kPoints};
  std::vector<Row> rows;
  for (const auto& [name, times] : steps) {
    const double measured = times.measured_seconds;
    exact.points.push_back({measured, measured});
    before.points.push_back({measured, times.start_seconds});
    fitted.points.push_back({measured, times.fitted_seconds});
    rows.push_back({Escape(name), Estimate(measured, "s"),
                    Estimate(times.start_seconds, "s"),
                    Estimate(times.fitted_seconds, "s"),
                    times.held_out_seconds
                        ? Estimate(*times.held_out_seconds, "s")
                        : "n/a"});
  }
  std::ranges::sort(exact.points, {}, &Point::x);
  Chart chart = {.description = "Modelled step times against measured ones",
                 .x_label = "measured",
                 .x = {.log = true, .unit = "s"},
                 .y = {.log = true, .unit = "s"},
                 .series = {exact, before, fitted},
                 .y_label = "modelled"};
  FitAxes(chart);
  return Section(
      "Steps",
      Draw(std::move(chart)) +
          Table({"Step", "Measured", "Before", "Fitted", "Left out"}, rows));
}

std::string WholePage(const Calibration& fit) {
  std::string body = Overview(fit);
  if (!fit.steps.empty()) body += StepSection(fit.steps);
  if (!fit.curves.empty()) body += TierSection(fit);
  for (const FittedCurve& curve : fit.curves) {
    body += CurveSection(fit.start, curve);
  }
  const std::string& name = fit.cluster.name;
  return Page({.title = name.empty() ? "Fitted cluster" : Escape(name),
               .kind = "calibration",
               .subtitle = {Count(fit.curves.size(), "curve"),
                            Count(fit.steps.size(), "step")},
               .body = std::move(body)});
}

}  // namespace
}  // namespace report::calibration_page

std::string CalibrationReport(const Calibration& calibration) {
  return report::calibration_page::WholePage(calibration);
}

}  // namespace shardlens
