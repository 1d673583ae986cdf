#include "io/gzip.h"

#include <gtest/gtest.h>

#include <string>

#include "io/limits.h"
#include "io/read_text.h"

namespace shardlens::io {
namespace {

TEST(GzipTest, NeverWritesWhatLooksLikeABomb) {
  const std::string zeros(16 * kMebibyte, '0');
  const std::string compressed =
      GzipCompressor().Compress(zeros, /*is_last=*/true);
  const auto ratio = std::ssize(zeros) / std::ssize(compressed);
  EXPECT_LT(ratio, kMaxGzipRatio * 3 / 4);
  EXPECT_GT(ratio, 100);
  EXPECT_TRUE(DecodeBytes(compressed, std::ssize(zeros)).value() == zeros);
  EXPECT_FALSE(DecodeBytes(compressed, kMebibyte).ok());
}

}  // namespace
}  // namespace shardlens::io
