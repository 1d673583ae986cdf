#include "report/html_chart.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "report/html_text.h"

namespace shardlens::html {
namespace {

// The plot and its margins, in SVG units.
constexpr int kWidth = 900;
constexpr int kHeight = 210;
constexpr int kLeft = 72;
constexpr int kRight = 24;
constexpr int kTop = 10;
constexpr int kBottom = 42;

// Gives an axis enough extent to divide by, and to tell its ticks apart.
Axis Widened(Axis axis) {
  const double least = std::abs(axis.high) * 1e-6;
  if (axis.high - axis.low > least) return axis;
  axis.high += least > 0 ? least : 1;
  return axis;
}

double Fraction(const Axis& axis, double value) {
  return (value - axis.low) / (axis.high - axis.low);
}

double PlotX(const Axis& x, double value) {
  return kWidth * Fraction(x, value);
}

// Values off the scale land just outside the plot, where they are clipped.
double PlotY(const Axis& y, double value) {
  return kHeight * (1 - std::clamp(Fraction(y, value), -0.1, 1.1));
}

// 1, 2 or 5 times a power of ten, for at most `most` parts.
double TickStep(const Axis& axis, int most) {
  const double least = (axis.high - axis.low) / most;
  if (axis.whole && least < 1) return 1;
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const int multiple : {1, 2, 5}) {
    if (multiple * power >= least) return multiple * power;
  }
  return 10 * power;
}

struct Tick {
  double value;
  std::string label;
};

std::vector<Tick> Ticks(const Axis& axis, int most) {
  const double step = TickStep(axis, most);
  const double largest = std::max(std::abs(axis.low), std::abs(axis.high));
  const int digits =
      std::max(3, static_cast<int>(std::log10(largest / step)) + 2);
  const double first = std::ceil(axis.low / step);
  std::vector<Tick> ticks;
  for (int i = 0; i <= most && (first + i) * step <= axis.high; ++i) {
    const double value = (first + i) * step;
    ticks.push_back({value, Rounded(value, digits)});
  }
  return ticks;
}

std::string DrawAxes(const Chart& chart) {
  std::string svg;
  for (const Tick& tick : Ticks(chart.y, 6)) {
    absl::StrAppendFormat(&svg,
                          "<path class='grid' d='M0 %1$.1fH%2$d'/>"
                          "<text class='y' x='-8' y='%1$.1f'>%3$s</text>",
                          PlotY(chart.y, tick.value), kWidth, tick.label);
  }
  for (const Tick& tick : Ticks(chart.x, 10)) {
    absl::StrAppendFormat(&svg,
                          "<path class='axis' d='M%1$.1f %2$dv5'/>"
                          "<text x='%1$.1f' y='%3$d'>%4$s</text>",
                          PlotX(chart.x, tick.value), kHeight, kHeight + 19,
                          tick.label);
  }
  absl::StrAppendFormat(
      &svg, "<path class='axis' d='M0 %dH%d'/><text x='%d' y='%d'>%s</text>",
      kHeight, kWidth, kWidth / 2, kHeight + 37, chart.x_label);
  return svg;
}

std::string DrawSeries(const Chart& chart, const Series& series) {
  const auto maxima = ColumnMaxima(series.steps, chart.x, kWidth);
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
    return std::clamp(Fraction(x, steps[step].x), 0.0, 1.0) * columns;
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

std::string Draw(Chart chart) {
  chart.x = Widened(chart.x);
  chart.y = Widened(chart.y);
  std::string lines;
  std::string legend;
  for (const Series& series : chart.series) {
    lines += DrawSeries(chart, series);
    legend += Element("span", series.label, "key " + series.css_class);
  }
  // The inner <svg> clips the lines to the plot.
  const std::string svg = absl::StrFormat(
      "<svg role='img' aria-label='%s' viewBox='%d %d %d %d'>%s\n"
      "<svg width='%d' height='%d'>%s</svg>%s</svg>",
      chart.description, -kLeft, -kTop, kLeft + kWidth + kRight,
      kTop + kHeight + kBottom, DrawAxes(chart), kWidth, kHeight + 1, lines,
      DrawMarker(chart));
  return Element("figure",
                 Element("figcaption", legend) + Element("div", svg, "scroll"));
}

}  // namespace shardlens::html
