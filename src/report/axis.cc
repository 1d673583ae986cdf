#include "report/axis.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "problem/units.h"
#include "report/html_text.h"

namespace shardlens::report {
namespace {

// 1, 2 or 5 times a power of ten, and no less than `least`.
double RoundStep(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const int multiple : {1, 2, 5}) {
    if (multiple * power >= least) return multiple * power;
  }
  return 10 * power;
}

// Ticks are round in the unit that they are shown in.
std::vector<AxisTick> EvenTicks(const Axis& axis, int most) {
  const double largest = std::max(std::abs(axis.low), std::abs(axis.high));
  std::optional<problem::Unit> shown;
  double size = 1;
  if (const std::optional<problem::Unit> unit = problem::FindUnit(axis.unit)) {
    shown = problem::ReadableUnit(largest, *unit);
    size = static_cast<double>(shown->size) / static_cast<double>(unit->size);
  }
  const double least =
      std::max((axis.high - axis.low) / most, axis.whole ? 1.0 : 0.0);
  const double step = RoundStep(least / size) * size;
  const int digits = std::max(
      3, static_cast<int>(std::log10(std::max(largest / step, 1.0))) + 2);
  const double first = std::ceil(axis.low / step);
  std::vector<AxisTick> ticks;
  for (int i = 0; i <= most && (first + i) * step <= axis.high; ++i) {
    const double value = (first + i) * step;
    ticks.push_back({value, shown ? absl::StrFormat("%.*g %s", digits + 1,
                                                    value / size, shown->symbol)
                                  : Rounded(value, digits)});
  }
  return ticks;
}

// Powers of two for memory, and of ten otherwise.
std::vector<AxisTick> PowerTicks(const Axis& axis, int most) {
  const std::optional<problem::Unit> unit = problem::FindUnit(axis.unit);
  const double base =
      unit && unit->dimension == problem::Dimension::kMemory ? 2 : 10;
  const double low = std::log(axis.low) / std::log(base);
  const double high = std::log(axis.high) / std::log(base);
  const double stride = std::ceil((high - low) / most);
  const double first = std::floor(low / stride);
  const std::vector<int> multiples = base == 10 && 3 * (high - low) <= most
                                         ? std::vector{1, 2, 5}
                                         : std::vector{1};
  std::vector<AxisTick> ticks;
  for (int i = 0; i <= most + 1; ++i) {
    for (const int multiple : multiples) {
      const double value = multiple * std::pow(base, (first + i) * stride);
      if (value < axis.low || value > axis.high) continue;
      ticks.push_back({value, Estimate(value, unit ? axis.unit : "")});
    }
  }
  return ticks;
}

}  // namespace

Axis Widened(Axis axis) {
  if (axis.log && axis.high <= 0) axis.high = 1;
  if (axis.log && axis.low <= 0) axis.low = axis.high / 10;
  const double least = std::abs(axis.high) * 1e-6;
  if (axis.high - axis.low > least) return axis;
  axis.high += least > 0 ? least : 1;
  return axis;
}

double AxisFraction(const Axis& axis, double value) {
  if (!axis.log) return (value - axis.low) / (axis.high - axis.low);
  if (value <= 0) return -1;
  return std::log(value / axis.low) / std::log(axis.high / axis.low);
}

std::vector<AxisTick> AxisTicks(const Axis& axis, int most) {
  if (axis.log) {
    std::vector<AxisTick> ticks = PowerTicks(axis, most);
    if (ticks.size() >= 2) return ticks;
  }
  return EvenTicks(axis, most);
}

}  // namespace shardlens::report
