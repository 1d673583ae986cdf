#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "shardlens/evaluate.h"
#include "shardlens/export.h"
#include "support/shared_files.h"

namespace shardlens {
namespace {

using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

struct Case {
  Problem problem;
  Rules rules;
};

// Forbidden costs come only with strict rules: a solver that works in doubles
// cannot be exact beside 10^18.
class CaseMaker {
 public:
  explicit CaseMaker(int seed) : random_(seed) {}

  Case Make() {
    Rules rules = {.strict = Draw(0, 2) == 0};
    ProblemBuilder builder;
    sizes_.resize(Draw(1, 5));
    for (int& size : sizes_) {
      size = Draw(1, 3);
      const Interval interval = {Draw(0, 3), Draw(1, 6)};
      const std::vector<int64_t> costs = Numbers(size, rules.strict);
      builder.AddNode(interval, costs, Numbers(size, false));
    }
    for (int edges = Draw(0, 5); edges > 0; --edges) {
      std::vector<int> nodes(Draw(1, 3));
      int cells = 1;
      for (int& node : nodes) {
        node = DrawChoice().node;
        cells *= sizes_[node];
      }
      builder.AddEdge(nodes, Numbers(cells, rules.strict));
    }
    if (Draw(0, 3) > 0) builder.SetUsageLimit(Draw(-2, 35));
    if (Draw(0, 3) == 0) rules.usage_limit_factor = 1.2;
    if (Draw(0, 3) == 0) rules.overbudget_cost = Draw(0, 3);
    while (Draw(0, 3) == 0) rules.pins.push_back(DrawChoice());
    if (Draw(0, 3) == 0) rules.forbids.push_back(DrawChoice());
    return {builder.Build().value(), rules};
  }

 private:
  int Draw(int low, int high) {
    return low + static_cast<int>(random_() % (high - low + 1));
  }

  Choice DrawChoice() {
    const int node = Draw(0, static_cast<int>(sizes_.size()) - 1);
    return {node, Draw(0, sizes_[node] - 1)};
  }

  std::vector<int64_t> Numbers(int count, bool some_forbidden) {
    std::vector<int64_t> numbers(count);
    for (int64_t& number : numbers) {
      number =
          some_forbidden && Draw(0, 7) == 0 ? kForbiddenCost : Draw(-5, 20);
    }
    return numbers;
  }

  std::mt19937 random_;
  std::vector<int> sizes_;
};

std::optional<Total> OptimumOfAllPlans(const Case& example) {
  std::optional<Total> best;
  Plan plan(example.problem.node_count());
  for (int node = 0; node < example.problem.node_count();) {
    const Evaluation result =
        Evaluate(example.problem, plan, example.rules).value();
    if (result.valid() && (!best || result.cost < *best)) best = result.cost;
    for (node = 0; node < example.problem.node_count(); ++node) {
      if (++plan[node] < example.problem.strategy_count(node)) break;
      plan[node] = 0;
    }
  }
  return best;
}

// None if CBC finds the export infeasible.
std::optional<Total> OptimumOfCbc(const Case& example) {
  const TempDir dir;
  EXPECT_TRUE(WriteMps(example.problem, example.rules, dir.Path("p.mps")).ok());
  const std::string command = absl::StrFormat(
      "cd '%s' && cbc p.mps solve solution answer >log 2>&1", dir.Path("."));
  EXPECT_EQ(std::system(command.c_str()), 0);
  EXPECT_THAT(FileContents(dir.Path("log")), HasSubstr("read with 0 errors"));
  const std::string answer = FileContents(dir.Path("answer"));
  const std::string optimal = "Optimal - objective value";
  if (answer.starts_with(optimal)) {
    return std::llround(std::stod(answer.substr(optimal.size())));
  }
  EXPECT_THAT(answer, HasSubstr("nfeasible"));
  return std::nullopt;
}

TEST(WriteMpsTest, CbcFindsTheSameOptimum) {
  if (std::system("command -v cbc >/dev/null") != 0) {
    GTEST_SKIP() << "needs the program cbc (Debian: coinor-cbc)";
  }
  constexpr int kCases = 60;
  int feasible = 0;
  for (int seed = 0; seed < kCases; ++seed) {
    SCOPED_TRACE(seed);
    const Case example = CaseMaker(seed).Make();
    const std::optional<Total> optimum = OptimumOfAllPlans(example);
    EXPECT_EQ(OptimumOfCbc(example), optimum);
    if (optimum) ++feasible;
  }
  EXPECT_GT(feasible, kCases / 2);
  EXPECT_LT(feasible, kCases);
}

TEST(WriteMpsTest, ForbiddenCostsAreExactOrLeftOut) {
  ProblemBuilder builder;
  builder.AddNode({0, 1}, {1, kForbiddenCost + 1}, {0, 0});
  builder.AddEdge({0}, {2, kForbiddenCost + 2});
  const Problem problem = builder.Build().value();
  const TempDir dir;
  const std::string path = dir.Path("p.mps");

  ASSERT_TRUE(WriteMps(problem, {}, path).ok());
  EXPECT_THAT(FileContents(path), HasSubstr(" x0_1 cost 1000000000000000001"));
  EXPECT_THAT(FileContents(path), HasSubstr(" y0_1 cost 1000000000000000002"));
  ASSERT_TRUE(WriteMps(problem, {.strict = true}, path).ok());
  EXPECT_THAT(FileContents(path), Not(HasSubstr("000000")));
}

TEST(WriteMpsTest, FailsWithoutWriting) {
  const TempDir dir;
  EXPECT_FALSE(WriteMps(Problem(), {.pins = {{0, 0}}}, dir.Path("p.mps")).ok());
  EXPECT_FALSE(WriteMps(Problem(), {}, dir.Path("no/p.mps")).ok());
  EXPECT_THAT(dir.List(), IsEmpty());
}

}  // namespace
}  // namespace shardlens
