// The largest problem that is accepted. Each limit is far above real use; they
// turn damaged or hostile files into a message. docs/formats.md lists them.

#ifndef SHARDLENS_PROBLEM_LIMITS_H_
#define SHARDLENS_PROBLEM_LIMITS_H_

#include <cstdint>

#include "io/limits.h"

namespace shardlens::problem {

// Text, after decompression.
inline constexpr int64_t kMaxPlanBytes = 256 * io::kMebibyte;

inline constexpr int64_t kMaxNodes = 20'000'000;
inline constexpr int64_t kMaxEdges = 50'000'000;
inline constexpr int64_t kMaxEdgeArity = 1024;
// The nodes of all edges together.
inline constexpr int64_t kMaxEdgeEnds = 200'000'000;
// In one list, and in all distinct lists together.
inline constexpr int64_t kMaxListCells = 32'000'000;
inline constexpr int64_t kMaxDistinctCells = 2'000'000'000;
// Of nodes and of distinct lists of strategies together, as they are stored.
inline constexpr int64_t kMaxNameBytes = 2048 * io::kMebibyte;

}  // namespace shardlens::problem

#endif  // SHARDLENS_PROBLEM_LIMITS_H_
