#include "shardlens/problem.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <vector>

#include "problem/reader_support.h"

namespace shardlens {
namespace {

using ::testing::HasSubstr;

TEST(ProblemBuilderTest, StoresEqualListsOnce) {
  ProblemBuilder builder;
  builder.AddNode({0, 1}, {1, 2}, {3, 4});
  builder.AddNode({0, 1}, {3, 4}, {1, 3});
  builder.AddEdge({0}, {1, 2});
  const Problem problem = builder.Build().value();
  EXPECT_EQ(problem.usages(0).data(), problem.costs(1).data());
  EXPECT_EQ(problem.costs(0).data(), problem.edge_costs(0).data());
  EXPECT_NE(problem.costs(0).data(), problem.usages(1).data());
}

TEST(ProblemBuilderTest, KeepsItsContentsAndLeavesBuiltProblemsAlone) {
  ProblemBuilder builder;
  EXPECT_EQ(builder.AddEdge({0}, {5}), 0);
  EXPECT_THAT(Describe(builder.Build()), HasSubstr("there is no node 0"));
  EXPECT_EQ(builder.AddNode({1, 2}, {3}, {4}), 0);
  const Problem first = builder.Build().value();
  EXPECT_EQ(builder.AddNode({0, 0}, {6}, {7}), 1);
  EXPECT_EQ(builder.Build().value().node_count(), 2);
  EXPECT_EQ(Describe(first), "; node 1..2 costs 3 usages 4; edge 0 costs 5");
}

TEST(ProblemBuilderTest, ATableSizeCannotWrapAround) {
  ProblemBuilder builder;
  builder.AddNode({0, 1}, {0, 0}, {0, 0});
  builder.AddEdge(std::vector<int>(64, 0), {});
  EXPECT_THAT(Describe(builder.Build()), HasSubstr("more than the limit"));
}

}  // namespace
}  // namespace shardlens
