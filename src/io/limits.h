// The largest text that is accepted. Each limit is far above real use; they
// turn damaged or hostile files into a message. docs/formats.md lists them.

#ifndef SHARDLENS_IO_LIMITS_H_
#define SHARDLENS_IO_LIMITS_H_

#include <cstdint>

namespace shardlens::io {

inline constexpr int64_t kMebibyte = int64_t{1} << 20;

// Text, after decompression.
inline constexpr int64_t kMaxTextBytes = 32'768 * kMebibyte;
inline constexpr int64_t kMaxSkippedBytes = 256 * kMebibyte;
inline constexpr int64_t kMaxStringBytes = 16 * kMebibyte;
inline constexpr int64_t kMaxSpaceBytes = 16 * kMebibyte;
inline constexpr int kMaxNumberBytes = 1024;
inline constexpr int kMaxNesting = 256;

// Real problems shrink up to 70-fold, and gzip bombs about 1000-fold. A small
// file does no harm, so it may have any ratio.
inline constexpr int64_t kMaxGzipRatio = 500;
inline constexpr int64_t kGzipRatioGraceBytes = 256 * kMebibyte;

}  // namespace shardlens::io

#endif  // SHARDLENS_IO_LIMITS_H_
