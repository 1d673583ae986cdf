#include "report/chart.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "report/axis.h"
#include "report/html_text.h"
#include "report/page.h"

namespace shardlens::report {
namespace {

// The plot and its margins, in SVG units.
constexpr int kWidth = 900;
constexpr int kHeight = 210;
constexpr int kLeft = 72;
constexpr int kLabelWidth = 18;
constexpr int kRight = 24;
constexpr int kTop = 10;
constexpr int kBottom = 42;

// More could not be told apart, so a longer series is thinned evenly.
constexpr size_t kMostDrawnPoints = 1000;
// Of a fitted axis, at each end.
constexpr double kAxisMargin = 0.04;

double PlotX(const Axis& x, double value) {
  return kWidth * AxisFraction(x, value);
}

// Values off the scale land just outside the plot, where they are clipped.
double PlotY(const Axis& y, double value) {
  return kHeight * (1 - std::clamp(AxisFraction(y, value), -0.1, 1.1));
}

std::string DrawAxes(const Chart& chart) {
  std::string svg;
  for (const AxisTick& tick : AxisTicks(chart.y, 6)) {
    absl::StrAppendFormat(&svg,
                          "<path class='grid' d='M0 %1$.1fH%2$d'/>"
                          "<text class='y' x='-8' y='%1$.1f'>%3$s</text>",
                          PlotY(chart.y, tick.value), kWidth, tick.label);
  }
  for (const AxisTick& tick : AxisTicks(chart.x, 10)) {
    absl::StrAppendFormat(&svg,
                          "<path class='axis' d='M%1$.1f %2$dv5'/>"
                          "<text x='%1$.1f' y='%3$d'>%4$s</text>",
                          PlotX(chart.x, tick.value), kHeight, kHeight + 19,
                          tick.label);
  }
  absl::StrAppendFormat(
      &svg, "<path class='axis' d='M0 %dH%d'/><text x='%d' y='%d'>%s</text>",
      kHeight, kWidth, kWidth / 2, kHeight + 37, chart.x_label);
  if (!chart.y_label.empty()) {
    absl::StrAppendFormat(
        &svg, "<text transform='rotate(-90)' x='%d' y='%d'>%s</text>",
        -kHeight / 2, -kLeft - 4, chart.y_label);
  }
  return svg;
}

std::string DrawSteps(const Chart& chart, const Series& series) {
  const auto maxima = ColumnMaxima(series.points, chart.x, kWidth);
  std::string path;
  std::optional<double> previous;
  for (int column = 0; column < kWidth; ++column) {
    const std::optional<double>& value = maxima[column];
    if (!value || value == previous) continue;
    absl::StrAppendFormat(&path, "%c%d%c%.1f", previous ? 'H' : 'M', column,
                          previous ? 'V' : ' ', PlotY(chart.y, *value));
    previous = value;
  }
  if (path.empty()) return "";
  absl::StrAppend(&path, "H", kWidth);
  std::string svg;
  if (series.filled) {
    svg = absl::StrFormat("<path class='area %s' d='%sV%.1fH0z'/>",
                          series.css_class, path, PlotY(chart.y, 0));
  }
  return absl::StrFormat("%s<path class='line %s' d='%s'/>\n", svg,
                         series.css_class, path);
}

std::string DrawPoints(const Chart& chart, const Series& series) {
  const size_t count = series.points.size();
  const size_t drawn = std::min(count, kMostDrawnPoints);
  std::string path;
  std::string dots;
  for (size_t i = 0; i < drawn; ++i) {
    const Point& point =
        series.points[i == 0 ? 0 : i * (count - 1) / (drawn - 1)];
    const double x = PlotX(chart.x, point.x);
    const double y = PlotY(chart.y, point.y);
    absl::StrAppendFormat(&path, "%c%.1f %.1f", i == 0 ? 'M' : 'L', x, y);
    absl::StrAppendFormat(&dots, "<circle cx='%.1f' cy='%.1f' r='3.5'/>", x, y);
  }
  std::string svg;
  if (series.shape != Shape::kPoints) {
    svg = absl::StrFormat("<path class='line %s' d='%s'/>\n", series.css_class,
                          path);
  }
  if (series.shape != Shape::kLine) svg += Element("g", dots, series.css_class);
  return svg;
}

void FitAxis(const std::vector<Series>& all_series, double Point::*coordinate,
             Axis& axis) {
  double low = std::numeric_limits<double>::infinity();
  double high = -low;
  for (const Series& series : all_series) {
    for (const Point& point : series.points) {
      const double value = point.*coordinate;
      if (axis.log && value <= 0) continue;
      low = std::min(low, axis.log ? std::log(value) : value);
      high = std::max(high, axis.log ? std::log(value) : value);
    }
  }
  if (low > high) return;
  const double extent =
      high > low ? high - low : (high == 0 ? 1 : std::abs(high));
  axis.low = low - kAxisMargin * extent;
  axis.high = high + kAxisMargin * extent;
  if (!axis.log) return;
  axis.low = std::exp(axis.low);
  axis.high = std::exp(axis.high);
}

std::string DrawMarker(const Chart& chart) {
  if (!chart.marker) return "";
  return absl::StrFormat("<circle cx='%.1f' cy='%.1f' r='4.5'/>",
                         PlotX(chart.x, chart.marker->x),
                         PlotY(chart.y, chart.marker->y));
}

}  // namespace

std::vector<std::optional<double>> ColumnMaxima(const std::vector<Point>& steps,
                                                const Axis& x, int columns) {
  const auto position = [&](size_t step) -> double {
    if (step == steps.size()) return columns;
    return std::clamp(AxisFraction(x, steps[step].x), 0.0, 1.0) * columns;
  };
  std::vector<std::optional<double>> maxima(columns);
  for (size_t i = 0; i < steps.size(); ++i) {
    const int first = std::min(static_cast<int>(position(i)), columns - 1);
    const int end =
        std::max(static_cast<int>(std::ceil(position(i + 1))), first + 1);
    for (int column = first; column < end; ++column) {
      maxima[column] =
          std::max(maxima[column].value_or(steps[i].y), steps[i].y);
    }
  }
  return maxima;
}

void FitAxes(Chart& chart) {
  FitAxis(chart.series, &Point::x, chart.x);
  FitAxis(chart.series, &Point::y, chart.y);
}

std::string Draw(Chart chart) {
  chart.x = Widened(chart.x);
  chart.y = Widened(chart.y);
  std::string lines;
  std::string legend;
  for (const Series& series : chart.series) {
    lines += series.shape == Shape::kSteps ? DrawSteps(chart, series)
                                           : DrawPoints(chart, series);
    if (series.label.empty()) continue;
    legend += LegendKey(series.label, series.css_class);
  }
  const int left = kLeft + (chart.y_label.empty() ? 0 : kLabelWidth);
  // The inner <svg> clips the lines to the plot.
  const std::string svg = absl::StrFormat(
      "<svg role='img' aria-label='%s' viewBox='%d %d %d %d'>%s\n"
      "<svg width='%d' height='%d'>%s</svg>%s</svg>",
      chart.description, -left, -kTop, left + kWidth + kRight,
      kTop + kHeight + kBottom, DrawAxes(chart), kWidth, kHeight + 1, lines,
      DrawMarker(chart));
  return Element("figure",
                 Element("figcaption", legend) + Element("div", svg, "scroll"));
}

}  // namespace shardlens::report
