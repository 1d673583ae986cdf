#include "solver/options/option_table.h"

#include <cmath>

#include "gtest/gtest.h"

namespace shardlens::solver {
namespace {

TEST(OptionTableTest, EveryRowRefusesANegativeValue) {
  for (const OptionRow& row : OptionTable()) {
    Options options;
    EXPECT_FALSE(SetOption(row, "-1", options).ok()) << row.name;
  }
}

TEST(OptionTableTest, ChecksFieldsThatWereSetDirectly) {
  EXPECT_TRUE(CheckOptionRanges({}).ok());
  EXPECT_TRUE(
      CheckOptionRanges({.time_limit = INFINITY, .seed = UINT64_MAX}).ok());
  EXPECT_EQ(CheckOptionRanges({.stall = -1}).message(),
            "stall is -1; expected a number of 0 or more");
  EXPECT_FALSE(CheckOptionRanges({.gap = NAN}).ok());
  EXPECT_FALSE(CheckOptionRanges({.threads = kMaxThreads + 1}).ok());
  EXPECT_FALSE(CheckOptionRanges({.disable = {"nothing"}}).ok());
}

}  // namespace
}  // namespace shardlens::solver
