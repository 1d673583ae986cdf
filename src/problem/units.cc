#include "problem/units.h"

#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "absl/strings/ascii.h"

namespace shardlens::problem {
namespace {

struct UnitRow {
  Unit unit;
  std::string_view word;
  // Whether amounts are shown in it. Such rows rise within a dimension.
  bool shown = true;
};

constexpr int64_t kKilo = 1000;
constexpr int64_t kMega = kKilo * kKilo;
constexpr int64_t kGiga = kKilo * kMega;
constexpr int64_t kTera = kKilo * kGiga;

constexpr auto kUnitRows = std::to_array<UnitRow>({
    {{"B", Dimension::kMemory, 1}, "byte"},
    {{"KiB", Dimension::kMemory, int64_t{1} << 10}, "kibibyte"},
    {{"MiB", Dimension::kMemory, int64_t{1} << 20}, "mebibyte"},
    {{"GiB", Dimension::kMemory, int64_t{1} << 30}, "gibibyte"},
    {{"TiB", Dimension::kMemory, int64_t{1} << 40}, "tebibyte"},
    {{"PiB", Dimension::kMemory, int64_t{1} << 50}, "pebibyte"},
    {{"kB", Dimension::kMemory, kKilo}, "kilobyte", false},
    {{"MB", Dimension::kMemory, kMega}, "megabyte", false},
    {{"GB", Dimension::kMemory, kGiga}, "gigabyte", false},
    {{"TB", Dimension::kMemory, kTera}, "terabyte", false},
    {{"PB", Dimension::kMemory, kKilo* kTera}, "petabyte", false},
    {{"ps", Dimension::kTime, 1}, "picosecond"},
    {{"ns", Dimension::kTime, kKilo}, "nanosecond"},
    {{"us", Dimension::kTime, kMega}, "microsecond"},
    {{"\u00b5s", Dimension::kTime, kMega}, "\u03bcs", false},
    {{"ms", Dimension::kTime, kGiga}, "millisecond"},
    {{"s", Dimension::kTime, kTera}, "second"},
});

// Three digits of this much round up to 1.
constexpr double kNearlyOne = 0.9995;

}  // namespace

std::optional<Unit> FindUnit(std::string_view text) {
  const std::string lower =
      absl::AsciiStrToLower(absl::StripAsciiWhitespace(std::string(text)));
  for (const UnitRow& row : kUnitRows) {
    if (lower == absl::AsciiStrToLower(std::string(row.unit.symbol)) ||
        lower == row.word || lower == std::string(row.word) + "s") {
      return row.unit;
    }
  }
  return std::nullopt;
}

Unit ReadableUnit(double amount, const Unit& unit) {
  if (amount == 0 || !std::isfinite(amount)) return unit;
  const double size = std::abs(amount) * static_cast<double>(unit.size);
  std::optional<Unit> best;
  for (const UnitRow& row : kUnitRows) {
    if (row.shown && row.unit.dimension == unit.dimension &&
        (!best || size >= kNearlyOne * static_cast<double>(row.unit.size))) {
      best = row.unit;
    }
  }
  return best.value_or(unit);
}

}  // namespace shardlens::problem
