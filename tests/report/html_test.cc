#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_format.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "report/chart.h"
#include "report/html_text.h"
#include "shardlens/evaluate.h"
#include "shardlens/report.h"
#include "support/shared_files.h"

namespace shardlens {
namespace {

using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr int64_t kMax = std::numeric_limits<int64_t>::max();
constexpr char kHostileName[] = "</title><script>document.write(6*7)</script>";

Problem Tiny(const std::string& name = "tiny") {
  ProblemBuilder builder;
  builder.SetName(name);
  builder.SetUsageLimit(8);
  builder.AddNode({0, 4}, {5, 9}, {6, 2});
  builder.AddNode({2, 6}, {3, 4, 8}, {7, 5, 1});
  builder.AddEdge({0, 1}, {0, 2, 4, kForbiddenCost, 0, 1});
  return *builder.Build();
}

Result Found(const Problem& problem, const Plan& plan, Total bound) {
  Result result;
  result.status = SolveStatus::kFeasible;
  result.plan = plan;
  result.cost = Evaluate(problem, plan)->cost;
  result.lower_bound = bound;
  result.seconds = 2;
  result.history = {{0, std::nullopt, 0}, {1, result.cost, bound}};
  return result;
}

// Also checks that every coordinate and figure is a number.
template <typename Outcome>
std::string Page(const Problem& problem, const Outcome& outcome,
                 const Rules& rules = {}) {
  std::string page = HtmlReport(problem, rules, outcome).value();
  EXPECT_THAT(page, Not(ContainsRegex("[^a-z](nan|inf)[^a-z]")));
  return page;
}

TEST(HtmlTextTest, NumbersAreReadable) {
  EXPECT_EQ(report::Exact(-123456), "-123,456");
  EXPECT_EQ(report::Exact(1000), "1,000");
  EXPECT_EQ(report::Rounded(1'234'567), "1.23M");
  EXPECT_EQ(report::Rounded(999'999), "1M");
  EXPECT_EQ(report::Percent(0.1234), "12.3%");
  EXPECT_EQ(report::Percent(1e-9), "&lt;0.001%");
  EXPECT_EQ(report::Percent(0.99999), "&gt;99.9%");
}

TEST(HtmlTextTest, AnyBytesBecomeText) {
  EXPECT_EQ(report::Escape("<a b='&'>\n\xff"),
            "&lt;a b=&#39;&amp;&#39;&gt; \xef\xbf\xbd");
}

TEST(HtmlChartTest, ThinningKeepsTheNarrowestPeak) {
  const std::vector<report::Point> steps = {
      {250, 1}, {600, 99}, {600.001, 2}, {750, 1}};
  EXPECT_THAT(report::ColumnMaxima(steps, {0, 1000}, 4),
              ElementsAre(std::nullopt, 1, 99, 1));
}

TEST(HtmlReportTest, ExplainsAResult) {
  Result result = Found(Tiny(), {0, 2}, 13);
  result.memory_prices = {{2, 25}};
  EXPECT_THAT(Page(Tiny(), result),
              AllOf(HasSubstr("Valid plan."), HasSubstr("<b>17</b>"),
                    HasSubstr("<b>13</b>"), HasSubstr("<b>23.5%</b>"),
                    HasSubstr("peaks at <b>7</b> at time 2"),
                    HasSubstr("least possible peak is 3"),
                    HasSubstr("<td>0 (0), 1 (2)</td><td>4</td>"),
                    HasSubstr("(0.08) would save about <b>2</b>")));
}

TEST(HtmlReportTest, ExplainsAPlanAlone) {
  EXPECT_THAT(Page(Tiny(), Plan{1, 1}),
              AllOf(HasSubstr("Valid plan."), Not(HasSubstr("Lower bound"))));
  EXPECT_THAT(Page(Tiny(), Plan{1, 0}),
              AllOf(HasSubstr("Invalid plan."), HasSubstr("1 over the limit"),
                    HasSubstr("1 forbidden term<")));
  EXPECT_THAT(Page(Tiny(), Plan{1, 3}), HasSubstr("Invalid plan."));
  EXPECT_THAT(Page(Tiny(), Plan{}), HasSubstr("No plan."));
}

TEST(HtmlReportTest, FollowsTheRules) {
  EXPECT_THAT(Page(Tiny(), Plan{0, 0}, {.overbudget_cost = 100}),
              AllOf(HasSubstr("Valid plan."), HasSubstr("<td>500</td>")));
  EXPECT_FALSE(HtmlReport(Tiny(), {.pins = {{7, 0}}}, Plan{0, 0}).ok());
}

TEST(HtmlReportTest, ExplainsAnInfeasibleProblem) {
  Result result;
  result.status = SolveStatus::kInfeasible;
  result.explanation = "3 > 2";
  EXPECT_THAT(Page(Tiny(), result, {.usage_limit = 2}),
              AllOf(HasSubstr("<b>Infeasible.</b> 3 &gt; 2"),
                    HasSubstr("At time 2, with every node at its smallest")));
}

TEST(HtmlReportTest, DrawsTheEmptyProblem) {
  EXPECT_THAT(Page(Problem(), Found(Problem(), {}, 0)),
              AllOf(HasSubstr("Valid plan."), HasSubstr("No node holds")));
}

TEST(HtmlReportTest, TotalsAreExactPast64Bits) {
  ProblemBuilder builder;
  for (int i = 0; i < 3; ++i) builder.AddNode({-kMax, kMax}, {-kMax}, {kMax});
  const Problem problem = *builder.Build();
  EXPECT_THAT(Page(problem, Found(problem, {0, 0, 0}, Total{-3} * kMax)),
              AllOf(HasSubstr("<b>-27,670,116,110,564,327,421</b>"),
                    HasSubstr("<b>27,670,116,110,564,327,421</b>")));
}

TEST(HtmlReportTest, StaysSmallWhateverTheInput) {
  constexpr int kNodes = 50'000;
  ProblemBuilder builder;
  builder.SetName(std::string(2'000'000, '"'));
  builder.SetUsageLimit(kNodes);
  for (int i = 0; i < kNodes; ++i) builder.AddNode({i, i + 1}, {i}, {i});
  builder.AddEdge(std::vector<int>(20, 0), {1});
  const Problem problem = *builder.Build();
  Result result = Found(problem, Plan(kNodes), 0);
  for (int i = 0; i < kNodes; ++i) {
    result.history.push_back({1.0 + i, result.cost, i});
    result.memory_prices.push_back({i, 1});
    result.warnings.emplace_back("a warning");
  }
  EXPECT_LT(Page(problem, result).size(), 200'000);
}

// The document that headless Chromium makes of `page`.
std::string Render(const std::string& page) {
  const TempDir folder;
  const std::string path = folder.Write("page.html", page);
  const std::string command = absl::StrFormat(
      "cd '%s' && chromium --headless --disable-gpu --disable-quic "
      "--no-first-run --disable-background-networking --disable-sync "
      "--disable-component-update --user-data-dir=profile %s "
      "--dump-dom 'file://%s' >dom.html 2>log",
      folder.Path(""), geteuid() == 0 ? "--no-sandbox" : "", path);
  EXPECT_EQ(std::system(command.c_str()), 0);
  return FileContents(folder.Path("dom.html"));
}

TEST(HtmlReportTest, ABrowserShowsChartsAndKeepsNamesAsText) {
  if (std::system("command -v chromium >/dev/null") != 0) {
    GTEST_SKIP() << "chromium is not on the PATH";
  }
  const Problem problem = Tiny(kHostileName);
  const std::string dom = Render(Page(problem, Found(problem, {0, 2}, 13)));
  EXPECT_THAT(dom, HasSubstr("<h1>&lt;/title&gt;&lt;script&gt;document"));
  EXPECT_THAT(dom, HasSubstr("aria-label=\"Memory over time\""));
  EXPECT_THAT(dom, HasSubstr("<path class=\"line bound\""));
  EXPECT_THAT(dom, Not(ContainsRegex("<script|src=|href=|url\\(|http:")));
}

}  // namespace
}  // namespace shardlens
