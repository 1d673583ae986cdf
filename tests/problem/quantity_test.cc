#include "shardlens/quantity.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <tuple>
#include <vector>

namespace shardlens {
namespace {

TEST(QuantityTest, FormatsInTheUnitThatReadsBest) {
  EXPECT_EQ(FormatQuantity(76'450'417'869, "bytes"), "71.2 GiB");
  EXPECT_EQ(FormatQuantity(521'400'000, "ns"), "521 ms");
  EXPECT_EQ(FormatQuantity(999'600, "ns"), "1 ms");
  EXPECT_EQ(FormatQuantity(-1010, "B"), "-1010 B");
  EXPECT_EQ(FormatQuantity(2048, "MiB"), "2 GiB");
  EXPECT_EQ(FormatQuantity(0, "ns"), "0 ns");
  EXPECT_EQ(FormatQuantity(1'234'567, "flops"), "1234567 flops");
  EXPECT_EQ(FormatQuantity(Total{kForbiddenCost} * 100, ""),
            "100000000000000000000");
  EXPECT_EQ(FormatEstimate(2.5e-5, "seconds"), "25 us");
}

TEST(QuantityTest, ReadsExactlyAndRoundsDown) {
  const std::vector<std::tuple<const char*, const char*, int64_t>> cases = {
      {"010", "", 10},
      {" +5 ", "", 5},
      {"-3", "", -3},
      {"80e9", "", 80'000'000'000},
      {"9007199254740993.0", "", 9'007'199'254'740'993},
      {"72GiB", "", int64_t{72} << 30},
      {"80 gb", "bytes", 80'000'000'000},
      {"8.2GB", "", 8'200'000'000},
      {"0.3KiB", "", 307},
      {"1GB", "MiB", 953},
      {"1.5ms", "ns", 1'500'000},
      {"7 tokens", "tokens", 7}};
  for (const auto& [text, unit, value] : cases) {
    EXPECT_EQ(ParseQuantity(text, unit).value_or(-99), value) << text;
  }
}

TEST(QuantityTest, RefusesWhatItWouldHaveToGuess) {
  for (const char* text :
       {"", "GiB", "2.5", "1e19", "80G", "1,5GB", "-1GB", "1e300GB",
        "9000000PiB", "5ms", "nan", "0x10", "0x10GB"}) {
    EXPECT_FALSE(ParseQuantity(text).ok()) << text;
  }
  EXPECT_THAT(ParseQuantity("1GB", "tokens").status().ToString(),
              testing::HasSubstr("expected an amount in tokens"));
}

}  // namespace
}  // namespace shardlens
