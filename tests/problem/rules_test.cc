#include "problem/rules.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

namespace shardlens::problem {
namespace {

using ::testing::HasSubstr;

constexpr int64_t kLargest = std::numeric_limits<int64_t>::max();

// `count` nodes, alive together, whose smaller strategy uses `usage`.
Problem Stack(int count, int64_t usage) {
  ProblemBuilder builder;
  builder.SetUsageLimit(77);
  for (int i = 0; i < count; ++i) {
    builder.AddNode({0, 1}, {0, 0}, {kLargest, usage});
  }
  return builder.Build().value();
}

Total Scaled(const Problem& problem, double factor) {
  return CheckRules(problem, {.usage_limit_factor = factor}).value().value();
}

TEST(CheckRulesTest, GivesTheLimitInForce) {
  EXPECT_EQ(CheckRules(Problem(), {}).value(), std::nullopt);
  EXPECT_EQ(CheckRules(Stack(1, 10), {}).value(), Total{77});
  EXPECT_EQ(CheckRules(Stack(1, 10), {.usage_limit = 5}).value(), Total{5});
}

TEST(CheckRulesTest, TheFactorIsAnExactDecimal) {
  for (const int peak : {0, 7, 10, 100, 12345}) {
    const Problem problem = Stack(1, peak);
    for (int hundredths = 1; hundredths < 1200; ++hundredths) {
      ASSERT_EQ(Scaled(problem, hundredths / 100.0), peak * hundredths / 100);
    }
  }
  EXPECT_EQ(Scaled(Stack(10, kLargest), 1.1), Total{kLargest} * 11);
  EXPECT_EQ(Scaled(Stack(1, 10), 5e-324), 0);
}

TEST(CheckRulesTest, RefusesRulesThatDoNotSuitTheProblem) {
  const std::vector<std::pair<Rules, const char*>> cases = {
      {{.pins = {{3, 0}}}, "pin 3=0: there is no node 3"},
      {{.forbids = {{0, 2}}}, "forbid 0=2: node 0 has strategies 0 to 1"},
      {{.usage_limit = 1, .usage_limit_factor = 1}, "not both"},
      {{.usage_limit_factor = 0}, "positive"},
      {{.usage_limit_factor = std::numeric_limits<double>::quiet_NaN()}, "nan"},
      {{.usage_limit_factor = 1.7e308}, "past 2^100"},
      {{.overbudget_cost = -1}, "negative"},
      {{.overbudget_cost = kLargest}, "too large"},
  };
  for (const auto& [rules, message] : cases) {
    EXPECT_THAT(CheckRules(Stack(3, 10), rules).status().ToString(),
                HasSubstr(message));
  }
}

TEST(CheckRulesTest, ContradictoryRulesPass) {
  EXPECT_TRUE(
      CheckRules(Stack(1, 1), {.pins = {{0, 0}, {0, 1}}, .forbids = {{0, 0}}})
          .ok());
}

}  // namespace
}  // namespace shardlens::problem
