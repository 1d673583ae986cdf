// Step charts as inline SVG, of bounded size whatever the number of steps.

#ifndef SHARDLENS_REPORT_HTML_CHART_H_
#define SHARDLENS_REPORT_HTML_CHART_H_

#include <optional>
#include <string>
#include <vector>

namespace shardlens::html {

struct Point {
  double x = 0;
  double y = 0;
};

struct Series {
  // HTML for the legend.
  std::string label;
  std::string css_class;
  // In order of x. Each y holds until the next x; the last, to the chart's end.
  std::vector<Point> steps;
  bool filled = false;
};

struct Axis {
  double low = 0;
  double high = 1;
  // Puts ticks only at whole numbers.
  bool whole = false;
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
};

// Splits `x` into `columns` equal parts, and returns the highest value that
// `steps` take in each, so that no peak is lost. None before the first step.
std::vector<std::optional<double>> ColumnMaxima(const std::vector<Point>& steps,
                                                const Axis& x, int columns);

// A figure with its legend.
std::string Draw(Chart chart);

}  // namespace shardlens::html

#endif  // SHARDLENS_REPORT_HTML_CHART_H_
