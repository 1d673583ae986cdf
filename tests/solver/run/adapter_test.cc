#include "shardlens/adapter.h"

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace shardlens {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

// With the defaults, the field types of XLA and of the contest's framework.
template <typename Cost = int64_t, typename Nodes = std::vector<int64_t>>
struct Foreign {
  struct Strategy {
    Cost cost;
    int64_t usage;
  };
  struct Node {
    std::pair<int64_t, int64_t> interval;
    std::vector<Strategy> strategies;
  };
  struct Edge {
    Nodes nodes;
    std::vector<Strategy> strategies;
  };

  std::string name = "tiny";
  std::vector<Node> nodes = {{{0, 4}, {{5, 6}, {9, 2}}},
                             {{2, 6}, {{3, 7}, {4, 5}, {8, 1}}}};
  std::vector<Edge> edges = {{{0, 1}, {{0}, {2}, {4}, {6}, {0}, {1}}}};
  std::optional<int64_t> usage_limit = 8;
};

struct Bare {
  std::vector<Foreign<>::Node> nodes = Foreign<>().nodes;
  std::vector<Foreign<>::Edge> edges;
};

struct PlainLimit : Bare {
  absl::int128 usage_limit = 9;
};

static_assert(IopddlProblem<Foreign<int, std::array<size_t, 2>>>);
static_assert(!IopddlProblem<Foreign<double>>);
static_assert(!IopddlProblem<Problem>);

std::string ErrorOf(const auto& source) {
  return FromIopddl(source).status().ToString();
}

// Takes longer to convert than the time limit below allows.
struct SlowName {
  explicit operator std::string() const {
    std::this_thread::sleep_for(std::chrono::milliseconds(120));
    return "slow";
  }
};

struct SlowToConvert : Foreign<> {
  SlowName name;
};

TEST(AdapterTest, TheTimeLimitCoversTheConversion) {
  // With no time left, the plan is the smallest and not the cheapest.
  EXPECT_THAT(SolveIopddl(SlowToConvert(), {.time_limit = 0.1}).value(),
              ElementsAre(1, 2));
  EXPECT_FALSE(SolveIopddl(Foreign<>(), {.time_limit = -1}).ok());
}

TEST(AdapterTest, CopiesEveryField) {
  const absl::StatusOr<Problem> problem = FromIopddl(Foreign<>());
  ASSERT_TRUE(problem.ok()) << problem.status();
  EXPECT_EQ(problem->name(), "tiny");
  EXPECT_EQ(problem->usage_limit(), 8);
  EXPECT_EQ(problem->interval(1).begin, 2);
  EXPECT_EQ(problem->interval(1).end, 6);
  EXPECT_EQ(problem->costs(1)[2], 8);
  EXPECT_EQ(problem->usages(1)[2], 1);
  EXPECT_EQ(problem->edge_nodes(0)[1], 1);
  EXPECT_EQ(problem->edge_costs(0)[3], 6);
}

TEST(AdapterTest, TheLimitMayBeUnsetAbsentOrPlain) {
  EXPECT_EQ(FromIopddl(Foreign<>{.usage_limit = {}})->usage_limit(),
            std::nullopt);
  EXPECT_EQ(FromIopddl(Bare())->usage_limit(), std::nullopt);
  EXPECT_EQ(FromIopddl(PlainLimit())->usage_limit(), 9);
}

TEST(AdapterTest, RefusesValuesThatWouldWrapAround) {
  Foreign<> far_node;
  far_node.edges[0].nodes[1] = (int64_t{1} << 32) + 1;
  EXPECT_THAT(ErrorOf(far_node), HasSubstr("edges[0].nodes[1]"));

  Foreign<uint64_t> huge_cost;
  huge_cost.nodes[1].strategies[2].cost = uint64_t{1} << 63;
  EXPECT_THAT(ErrorOf(huge_cost), HasSubstr("nodes[1].strategies[2].cost"));

  PlainLimit huge_limit;
  huge_limit.usage_limit <<= 64;
  EXPECT_THAT(ErrorOf(huge_limit), HasSubstr("usage_limit"));
}

TEST(AdapterTest, RefusesAnInvalidProblem) {
  Foreign<> short_table;
  short_table.edges[0].strategies.pop_back();
  EXPECT_TRUE(absl::IsInvalidArgument(SolveIopddl(short_table).status()));
}

TEST(AdapterTest, SolvesToTheirPlanType) {
  const absl::StatusOr<std::vector<int64_t>> plan = SolveIopddl(Foreign<>());
  ASSERT_TRUE(plan.ok()) << plan.status();
  EXPECT_THAT(*plan, ElementsAre(1, 1));
}

TEST(AdapterTest, NoPlanIsAnError) {
  EXPECT_TRUE(
      absl::IsNotFound(SolveIopddl(Foreign<>{.usage_limit = 2}).status()));
}

}  // namespace
}  // namespace shardlens
