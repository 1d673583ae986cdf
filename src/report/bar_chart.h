// Horizontal bars, each a stack of parts. Their texts are HTML.

#ifndef SHARDLENS_REPORT_BAR_CHART_H_
#define SHARDLENS_REPORT_BAR_CHART_H_

#include <string>
#include <vector>

namespace shardlens::report {

struct Bar {
  std::string label;
  // One length for each of the chart's parts. Negative ones are not drawn.
  std::vector<double> values;
  // Shown after the bar, such as its total.
  std::string note;
};

struct BarChart {
  // For the legend, which a single part goes without.
  std::vector<std::string> parts;
  // All are drawn, in order and to one scale.
  std::vector<Bar> bars;
};

std::string Draw(const BarChart& chart);

}  // namespace shardlens::report

#endif  // SHARDLENS_REPORT_BAR_CHART_H_
