#include "io/json_number.h"

#include <gtest/gtest.h>

#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

namespace shardlens::io {
namespace {

TEST(JsonNumberTest, WholeNumbersAreExact) {
  const std::vector<std::pair<const char*, int64_t>> cases = {
      {"0", 0},
      {"-0.0", 0},
      {"0e99999999999999999999", 0},
      {"5.000", 5},
      {"-0.05E2", -5},
      {"1200e-2", 12},
      {"1.5e+3", 1500},
      {"0.000000000000000000000001e24", 1},
      {"9007199254740993.0", 9007199254740993},
      {"9.223372036854775807e18", std::numeric_limits<int64_t>::max()},
      {"-9223372036854775808", std::numeric_limits<int64_t>::min()},
  };
  for (const auto& [text, value] : cases) {
    EXPECT_EQ(ParseJsonNumber(text).kind, NumberKind::kInteger) << text;
    EXPECT_EQ(ParseJsonNumber(text).value, value) << text;
  }
}

TEST(JsonNumberTest, NothingIsRounded) {
  for (const char* text : {"0.5", "1e-1", "1.0000000000000000000001",
                           "1e-99999999999999999999", "1201e-2"}) {
    EXPECT_EQ(ParseJsonNumber(text).kind, NumberKind::kFraction) << text;
  }
  for (const char* text :
       {"9223372036854775808", "-9223372036854775809", "18446744073709551617",
        "1e19", "1e99999999999999999999"}) {
    EXPECT_EQ(ParseJsonNumber(text).kind, NumberKind::kOutOfRange) << text;
  }
}

TEST(JsonNumberTest, FollowsTheJsonGrammar) {
  for (const char* text :
       {"", "-", "+1", "01", "1.", ".5", "1e", "1e+", "0x10", "1_000", "1-"}) {
    EXPECT_EQ(ParseJsonNumber(text).kind, NumberKind::kMalformed) << text;
  }
}

}  // namespace
}  // namespace shardlens::io
