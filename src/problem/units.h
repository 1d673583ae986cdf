// The units that convert into each other.

#ifndef SHARDLENS_PROBLEM_UNITS_H_
#define SHARDLENS_PROBLEM_UNITS_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace shardlens::problem {

// So much of a unit's name is shown after each number.
inline constexpr size_t kMaxUnitBytes = 40;

enum class Dimension { kMemory, kTime };

struct Unit {
  std::string_view symbol;
  Dimension dimension;
  // In bytes or picoseconds.
  int64_t size;
};

// Takes symbols in any case, and plain words: "GiB", "gb", "bytes", "seconds".
std::optional<Unit> FindUnit(std::string_view text);

// The unit in which `amount` of `unit` reads best.
Unit ReadableUnit(double amount, const Unit& unit);

}  // namespace shardlens::problem

#endif  // SHARDLENS_PROBLEM_UNITS_H_
