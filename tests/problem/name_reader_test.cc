#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <tuple>
#include <vector>

#include "problem/reader_support.h"
#include "problem/saved_forms.h"
#include "shardlens/io.h"
#include "support/shared_files.h"

namespace shardlens {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

// A problem of two nodes, with more keys in `nodes` and beside it.
std::string PairWith(const std::string& in_nodes,
                     const std::string& beside = "") {
  return R"({"problem": {)" + beside + R"("nodes": {)" + in_nodes +
         R"("intervals": [[0, 1], [0, 1]], "costs": [[1, 2], [3, 4]],
            "usages": [[0, 0], [0, 0]]}}})";
}

void ExpectNamedPair(const Problem& problem) {
  EXPECT_THAT(problem.warnings(), IsEmpty());
  EXPECT_EQ(problem.node_name(0), "a\"\\\x01/\xc3\xa9");
  EXPECT_EQ(problem.node_name(1), "");
  EXPECT_EQ(problem.strategy_names(1)[1], "y");
  EXPECT_EQ(problem.strategy_names(0).data(), problem.strategy_names(1).data());
  EXPECT_EQ(problem.units().cost, "ns");
  EXPECT_EQ(problem.units().usage, "");
}

TEST(NameReaderTest, ReadsAndWritesNamesAndUnits) {
  const std::string text = PairWith(
      R"("names": ["a\"\\\u0001\/\u00e9", null], "strategy_names": [["x", "y"], ["x", "y"]],)",
      R"("units": {"cost": "ns", "other": [1]},)");
  for (const std::string& bytes : SavedForms(text))
    ExpectNamedPair(ParseInSteps(bytes, 3).value());
  const TempDir dir;
  ASSERT_TRUE(WriteProblem(ParseProblem(text).value(), dir.Path("p")).ok());
  ExpectNamedPair(ReadProblem(dir.Path("p")).value());

  ASSERT_TRUE(
      WriteProblem(ParseProblem(PairWith("")).value(), dir.Path("p")).ok());
  EXPECT_THAT(FileContents(dir.Path("p")),
              testing::Not(testing::ContainsRegex("names|units")));
}

TEST(NameReaderTest, SkipsWhatIsMalformedWithAWarning) {
  const std::vector<std::tuple<const char*, const char*, const char*>> cases = {
      {R"("names": "a",)", "", "nodes.names: expected a list; skipped"},
      {R"("names": ["a"],)", "", "each of 2 nodes, found 1"},
      {R"("names": [1, {"a": []}],)", "",
       "names[0]: expected a string; skipped, with 1 more"},
      {R"("names": ["", ""], "names": ["a", "b"],)", "", "only once"},
      {R"("strategy_names": ["x", []],)", "",
       "[0]: expected a list of strings"},
      {R"("strategy_names": [null, ["x"]],)", "",
       "[1]: 1 entry, but nodes.costs[1] has 2"},
      {R"("strategy_names": [["x", "y"], [], []],)", "", "found 3"},
      {"", R"("units": "ns",)", "units: expected an object"},
      {"", R"("units": {"usage": 8},)", "units.usage: expected a string"}};
  for (const auto& [in_nodes, beside, warning] : cases) {
    const Problem problem = ParseProblem(PairWith(in_nodes, beside)).value();
    EXPECT_EQ(Describe(problem), Describe(ParseProblem(PairWith(""))));
    EXPECT_FALSE(problem.has_names()) << in_nodes;
    EXPECT_THAT(problem.warnings(), ElementsAre(HasSubstr(warning)));
  }
  EXPECT_FALSE(ParseProblem(PairWith(R"("names": ["a" "b"],)")).ok());
}

TEST(NameReaderTest, ALoneSurrogateIsReplacedOrSkipped) {
  const Problem problem =
      ParseProblem(PairWith(R"("names": ["\udc80x", "\ud83d\ud83d\ude00"],)",
                            R"("\ud800": {"path": "\udcff"},)"))
          .value();
  EXPECT_EQ(problem.node_name(0), "\ufffdx");
  EXPECT_EQ(problem.node_name(1), "\ufffd\U0001f600");
  for (const std::string bad : {R"(\u12)", R"(\u+123)", R"(\x)", "\t"}) {
    EXPECT_FALSE(ParseProblem(PairWith("", "\"x\": \"" + bad + "\",")).ok())
        << bad;
  }
}

}  // namespace
}  // namespace shardlens
