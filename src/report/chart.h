// Charts as inline SVG, of bounded size whatever the number of points. Their
// texts are HTML.

#ifndef SHARDLENS_REPORT_CHART_H_
#define SHARDLENS_REPORT_CHART_H_

#include <optional>
#include <string>
#include <vector>

#include "report/axis.h"

namespace shardlens::report {

struct Point {
  double x = 0;
  double y = 0;
};

enum class Shape {
  kSteps,  // Each y holds until the next x; the last, to the chart's end.
  kLine,
  kPoints,
  kLineAndPoints,
};

struct Series {
  // For the legend; empty to stay out of it.
  std::string label;
  // A colour from html_style.h or `Tone`, perhaps followed by " dashed".
  std::string css_class;
  // Finite, and in order of x unless they are drawn only as points.
  std::vector<Point> points;
  // For steps: shades the area below.
  bool filled = false;
  Shape shape = Shape::kSteps;
};

struct Chart {
  // For screen readers.
  std::string description;
  std::string x_label;
  Axis x;
  // Values beyond this range are cut off.
  Axis y;
  // Drawn in order.
  std::vector<Series> series;
  std::optional<Point> marker;
  std::string y_label;
};

// Splits `x` into `columns` equal parts, and returns the highest value that
// `steps` take in each, so that no peak is lost. None before the first step.
std::vector<std::optional<double>> ColumnMaxima(const std::vector<Point>& steps,
                                                const Axis& x, int columns);

// Sets both ranges to take in every point, with a margin.
void FitAxes(Chart& chart);

// A figure with its legend.
std::string Draw(Chart chart);

}  // namespace shardlens::report

#endif  // SHARDLENS_REPORT_CHART_H_
