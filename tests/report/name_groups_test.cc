#include "report/name_groups.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "report/axis.h"
#include "shardlens/evaluate.h"
#include "shardlens/report.h"

namespace shardlens::report {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

// A chain in which each node takes 1 ms and 1 GiB, and each edge 3 ns.
Problem NamedChain(const std::vector<std::string>& names) {
  ProblemBuilder builder;
  builder.SetUnits({"ns", "bytes"});
  for (const std::string& name : names) {
    const int node = builder.AddNode({0, 1}, {1'000'000}, {int64_t{1} << 30});
    builder.SetNodeName(node, name);
    builder.SetStrategyNames(node, {"<i>rows"});
    if (node > 0) builder.AddEdge({node - 1, node}, {3});
  }
  return builder.Build().value();
}

std::vector<std::string> GroupKeys(decltype(GroupByPrefix) group,
                                   const std::vector<std::string>& names) {
  std::vector<int> nodes(names.size());
  std::iota(nodes.begin(), nodes.end(), 0);
  std::vector<std::string> keys;
  for (const NameGroup& found : group(NamedChain(names), nodes))
    keys.push_back(found.key);
  return keys;
}

TEST(NameGroupsTest, CutsNamesWhereTheyFirstDiffer) {
  EXPECT_THAT(
      GroupKeys(GroupByPrefix, {"embed", "layers.0.w_q", "layers.1.w_q", ""}),
      ElementsAre("embed", "layers", ""));
  EXPECT_THAT(GroupKeys(GroupByPrefix, {"m/l1/a", "m/l10/a", "m/l1/b"}),
              ElementsAre("m/l1", "m/l10"));
  EXPECT_THAT(GroupKeys(GroupByPrefix, {"mm_1", "mm_2", "add"}),
              ElementsAre("mm", "add"));
  EXPECT_THAT(GroupKeys(GroupByPattern, {"l.9.w1", "l.10.w1", "l.10.w2"}),
              ElementsAre("l.*.w1", "l.*.w2"));
}

TEST(NameGroupsTest, LoadsAddUpToThePlans) {
  const Problem problem = NamedChain({"a", "b", "c"});
  const Evaluation evaluation = Evaluate(problem, Plan(3)).value();
  Load sum;
  for (const Load& load : NodeLoads(problem, Plan(3), evaluation.peak_time))
    sum += load;
  EXPECT_EQ(sum.cost(), evaluation.cost);
  EXPECT_EQ(sum.usage, evaluation.peak_usage);
}

TEST(NameGroupsTest, TheReportShowsThemAsTextInTheirUnits) {
  const Problem problem = NamedChain({"<b>x", "layers.0.wq", "layers.1.wq"});
  EXPECT_THAT(
      HtmlReport(problem, {}, Plan(3)).value(),
      AllOf(
          HasSubstr(
              "<td>layers</td><td>2</td><td><span title='2,000,000 ns'>2 ms<"),
          HasSubstr("<td>layers.*.wq</td>"), HasSubstr(">3 GiB<"),
          HasSubstr("&lt;b&gt;x"), Not(HasSubstr("<b>x")),
          Not(HasSubstr("<i>rows"))));
}

TEST(NameGroupsTest, TheReportStaysSmallWhateverTheNames) {
  std::vector<std::string> names(400);
  for (int i = 0; i < std::ssize(names); ++i) {
    names[i] = absl::StrCat(i % 20, std::string(2000, '"'), ".", i);
  }
  EXPECT_LT(
      HtmlReport(NamedChain(names), {}, Plan(names.size())).value().size(),
      500'000);
}

TEST(AxisTest, TicksAreRoundInTheUnitShown) {
  const auto labels = [](const Axis& axis) {
    std::vector<std::string> texts;
    for (const AxisTick& tick : AxisTicks(Widened(axis), 4))
      texts.push_back(tick.label);
    return texts;
  };
  EXPECT_THAT(labels({.high = 5e9, .unit = "bytes"}),
              ElementsAre("0 GiB", "2 GiB", "4 GiB"));
  EXPECT_THAT(labels({.low = 5e-6, .high = 2e-3, .log = true, .unit = "s"}),
              ElementsAre("10 us", "100 us", "1 ms"));
}

}  // namespace
}  // namespace shardlens::report
