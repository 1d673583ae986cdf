// The scale of a chart along one direction, and its ticks.

#ifndef SHARDLENS_REPORT_AXIS_H_
#define SHARDLENS_REPORT_AXIS_H_

#include <string>
#include <vector>

namespace shardlens::report {

struct Axis {
  double low = 0;
  double high = 1;
  // Puts ticks only at whole numbers.
  bool whole = false;
  // Values that are not positive then lie off the scale.
  bool log = false;
  // Of the values, such as "bytes" or "ns": ticks then read "2 GiB" or "5 ms".
  std::string unit;
};

// Gives an axis enough extent to divide by, and to tell its ticks apart.
Axis Widened(Axis axis);

// 0 at the low end of a widened axis, and 1 at the high end.
double AxisFraction(const Axis& axis, double value);

struct AxisTick {
  double value = 0;
  std::string label;
};

// Round values that cut a widened axis into about `most` parts at most.
std::vector<AxisTick> AxisTicks(const Axis& axis, int most);

}  // namespace shardlens::report

#endif  // SHARDLENS_REPORT_AXIS_H_
