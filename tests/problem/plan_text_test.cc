#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "problem/saved_forms.h"
#include "shardlens/io.h"
#include "support/shared_files.h"

namespace shardlens {
namespace {

using ::testing::HasSubstr;

TEST(PlanTextTest, FormatsAsTheContestDoes) {
  EXPECT_EQ(FormatPlan({0, 2, 1}), "[0, 2, 1]");
  EXPECT_EQ(FormatPlan({}), "[]");
}

TEST(PlanTextTest, FindsThePlanAsPeopleKeepIt) {
  for (const char* text : {
           "[0, 2, 1]",
           "[0 2 1]",
           "log\n[ 0  2\n  1]\n",
           "[0.0,2,1e0]\n",
           "# cost 9\n[1, 1, 1]\n[INFO] \"better {\n[0, 2, 1]\n",
           "working 50%\r[0, 2, 1]",
           "log\n[\n  0,\n  2,\n\n  1\n]\n",
           "[0, 2, 1]\n# after [1]\n  # done\n",
           R"({"status": "optimal", "plan": [0, 2, 1], "history": [{"a": 1}]})",
           "{log}\n{\n\"x\": [\n{\n\"plan\": [7]\n}\n],\n\"plan\": [0,2,1]\n}",
           R"({"a": "}\"{\\", "plan": [0, 2, 1], "b": "{", "gap": NaN})",
       }) {
    for (const std::string& bytes : SavedForms(text)) {
      const absl::StatusOr<Plan> plan = ParsePlan(bytes);
      ASSERT_TRUE(plan.ok()) << text << plan.status();
      EXPECT_EQ(*plan, (Plan{0, 2, 1})) << text;
    }
  }
}

TEST(PlanTextTest, NodesMayBeLeftOpen) {
  EXPECT_EQ(ParsePlan("[null, 2, None, -1]").value(),
            (Plan{kUndecided, 2, kUndecided, kUndecided}));
}

TEST(PlanTextTest, NoPlanIsTheEmptyPlan) {
  for (const char* text : {"[1]\n[]", R"({"plan": []})", R"({"plan": null})"}) {
    EXPECT_EQ(ParsePlan(text).value(), Plan{}) << text;
  }
}

TEST(PlanTextTest, NeverFallsBackOnAnEarlierPlan) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"", "no plan"},
      {"# [0, 1]\n", "no plan"},
      {"[0, 1]\n[0, ", "plan[1]: expected a whole number"},
      {"[0, 1]\n[0,\n1", "found the end of the text (line 3"},
      {"[0, 1]\nKilled", "expected a plan such as [0, 2, 1], found Killed"},
      {"[0, 1]\n0, 1]", "(line 2, column 1)"},
      {"[0, 1] [1, 1]", "expected the end of the text"},
      {"[0, 1 2]", "expected ',' or ']', found 2"},
      {"[0 1, 2]", "plan[2]: expected a whole number, found ','"},
      {"[0 1 ... 2]", "the plan is shortened"},
      {"[0, 1.5]", "plan[1]: expected a whole number, found 1.5"},
      {"[0, 4294967296]", "plan[1]: there is no strategy 4294967296"},
      {"[[0, 1]]", "plan[0]: expected a whole number, found a list"},
      {R"({"cost": 1})", "expected a summary with the key \"plan\""},
      {R"({"plan": [0], "plan": [1]})", "plan: duplicate key"},
  };
  for (const auto& [text, message] : cases) {
    EXPECT_THAT(ParsePlan(text).status().ToString(), HasSubstr(message));
  }
}

TEST(PlanTextTest, ReadsFilesAndNamesThemInErrors) {
  const TempDir dir;
  const Plan plan(100'000, 12);
  EXPECT_TRUE(ReadPlan(dir.Write("a", Gzip(FormatPlan(plan)))).value() == plan);
  for (const std::string& path : {dir.Path("absent"), dir.Write("b", "[x]")}) {
    EXPECT_THAT(ReadPlan(path).status().ToString(), HasSubstr(path));
  }
}

}  // namespace
}  // namespace shardlens
