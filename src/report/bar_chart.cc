#include "report/bar_chart.h"

#include <algorithm>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "report/html_text.h"
#include "report/page.h"

namespace shardlens::report {
namespace {

double LongestBar(const BarChart& chart) {
  double longest = 0;
  for (const Bar& bar : chart.bars) {
    double length = 0;
    for (const double value : bar.values) length += std::max(value, 0.0);
    longest = std::max(longest, length);
  }
  return longest;
}

std::string BarRow(const Bar& bar, double longest) {
  std::string stack;
  for (int part = 0; part < std::ssize(bar.values); ++part) {
    if (bar.values[part] <= 0) continue;
    absl::StrAppendFormat(&stack, "<i class='%s' style='width:%.2f%%'></i>",
                          Tone(part), 100 * bar.values[part] / longest);
  }
  return Element("tr",
                 absl::StrCat(Element("td", bar.label),
                              Element("td", Element("div", stack, "stack")),
                              Element("td", bar.note)));
}

}  // namespace

std::string Draw(const BarChart& chart) {
  std::string legend;
  if (chart.parts.size() > 1) {
    for (int part = 0; part < std::ssize(chart.parts); ++part) {
      legend += LegendKey(chart.parts[part], Tone(part));
    }
  }
  const double longest = LongestBar(chart);
  std::string rows;
  for (const Bar& bar : chart.bars) rows += BarRow(bar, longest) + "\n";
  return Element("figure",
                 Element("figcaption", legend) +
                     Element("div", Element("table", rows, "bars"), "scroll"));
}

}  // namespace shardlens::report
