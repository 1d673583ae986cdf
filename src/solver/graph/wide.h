// The solver's exact number: 128 bits hold any sum of costs or usages.

#ifndef SHARDLENS_SOLVER_GRAPH_WIDE_H_
#define SHARDLENS_SOLVER_GRAPH_WIDE_H_

#include <algorithm>
#include <cstdint>

namespace shardlens::solver {

__extension__ using Wide = __int128;

// The cost of what must not be chosen. Real sums stay below 2^96.
inline constexpr Wide kBanned = Wide{1} << 100;

// Real costs may be negative, so a sum with a ban can fall short of `kBanned`.
constexpr bool IsBanned(Wide cost) { return cost >= kBanned / 2; }

constexpr Wide AddCosts(Wide a, Wide b) {
  return IsBanned(a + b) ? kBanned : a + b;
}

// The general conversions are library calls; nearly every value can skip them.
inline double ToDouble(Wide value) {
  const auto narrow = static_cast<int64_t>(value);
  return narrow == value ? static_cast<double>(narrow)
                         : static_cast<double>(value);
}

// Rounds toward zero. `value` must be finite and within range.
inline Wide ToWide(double value) {
  return value > -0x1p62 && value < 0x1p62 ? Wide{static_cast<int64_t>(value)}
                                           : static_cast<Wide>(value);
}

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_GRAPH_WIDE_H_
