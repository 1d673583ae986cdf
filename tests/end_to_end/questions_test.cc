// The program `shardlens`, its questions, and names in all three programs.

#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "end_to_end/shell.h"
#include "gmock/gmock.h"

namespace shardlens {
namespace {

using ::testing::_;
using ::testing::AllOf;
using ::testing::ContainsRegex;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

// tiny.json in milliseconds and GiB, so its optimum is still [0, 2].
class NamedProblemTest : public ShellTest {
 protected:
  NamedProblemTest() {
    folder_.Write("p.json", R"({"problem": {"usage_limit": 8192,
        "units": {"cost": "ms", "usage": "MiB"},
        "nodes": {"names": ["layers.0.wq", "layers.1.wq"],
                  "strategy_names": [["whole", "rows"], ["whole", "rows", "columns"]],
                  "intervals": [[0, 4], [2, 6]], "costs": [[5, 12], [3, 4, 8]],
                  "usages": [[6144, 2048], [7168, 5120, 1024]]},
        "edges": {"nodes": [[0, 1]], "costs": [[0, 2, 4, 6, 3, 1]]}}})");
    folder_.Write("best", "[0, 2]");
  }
};

TEST_F(NamedProblemTest, RulesTakeNamesPatternsSetsAndSizes) {
  const std::pair<const char*, const char*> cases[] = {
      {"--pin layers.0.wq=rows", "[1, 1]\n"},
      {"--pin 'layers.*.wq=rows'", "[1, 1]\n"},
      {"--pin 1=0,1", "[1, 1]\n"},
      {"--forbid '*=whole' --forbid 1=rows", "[1, 2]\n"},
      {"--usage-limit 13GiB", "[0, 0]\n"},
      {"--usage-limit 2e4", "[0, 0]\n"},
      {"--overbudget-cost 1e6", "[0, 2]\n"}};
  for (const auto& [rule, plan] : cases) {
    EXPECT_THAT(Sh(absl::StrCat(
                    R"("$IOPDDL" p.json --quiet )", rule,
                    R"( | tee plan && "$EVAL" p.json plan >/dev/null )", rule)),
                FieldsAre(0, plan, ""))
        << rule;
  }
}

TEST_F(NamedProblemTest, MessagesUseNamesAndUnits) {
  EXPECT_THAT(Sh(R"("$IOPDDL" p.json)").err,
              AllOf(HasSubstr("cost 17 ms"), HasSubstr("7 GiB  limit 8 GiB")));
  EXPECT_THAT(Sh(R"("$EVAL" p.json best)").out,
              AllOf(StartsWith("cost: 17\n"), HasSubstr("cost 17 ms")));
  EXPECT_THAT(Sh(R"("$IOPDDL" p.json --pin layers.0.wq=rwos)"),
              FieldsAre(2, "", ContainsRegex("did you mean.*rows")));
}

TEST_F(NamedProblemTest, APartialStartIsCompleted) {
  for (const char* start :
       {"[null, 2]", "[0, -1]", R"({"layers.1.wq": "columns"})"}) {
    folder_.Write("start", start);
    EXPECT_THAT(Sh(R"("$IOPDDL" p.json --quiet --start start)"),
                FieldsAre(0, "[0, 2]\n", ""))
        << start;
  }
}

TEST_F(NamedProblemTest, CurvePrintsWritesAndDraws) {
  const Outcome outcome = Sh(
      R"("$SHARDLENS" curve p.json 5 --limits 2GiB,1x,8192,13GiB --json c --report r --quiet)");
  EXPECT_THAT(outcome, FieldsAre(0,
                                 AllOf(ContainsRegex("2 GiB +- +infeasible"),
                                       ContainsRegex("3 GiB +21 ms"),
                                       ContainsRegex("8 GiB +17 ms"),
                                       ContainsRegex("13 GiB +8 ms")),
                                 ""));
  EXPECT_THAT(
      Field("c", "points"),
      AllOf(HasSubstr(R"("usage_limit":"3072")"), HasSubstr(R"("cost":"21")"),
            HasSubstr(R"("lower_bound":"21")"), HasSubstr(R"("plan":[1,2])")));
  EXPECT_THAT(Contents("r"), HasSubstr("<svg"));
}

TEST_F(NamedProblemTest, DiffComparesWhatWhyFound) {
  EXPECT_THAT(
      Sh(R"("$SHARDLENS" why p.json best layers.0.wq=rows --json w --quiet)"),
      FieldsAre(0,
                AllOf(HasSubstr("by +2 ms"),
                      ContainsRegex("layers.1.wq +columns +rows")),
                ""));
  EXPECT_EQ(Field("w", "cost"), "19");
  EXPECT_EQ(Field("w", "cost_change"), "2");
  EXPECT_THAT(
      Sh(R"("$SHARDLENS" diff p.json best w --json d)"),
      FieldsAre(0, ContainsRegex("layers.0.wq +whole +rows +.7 ms +-4 GiB"),
                ""));
  EXPECT_EQ(Field("d", "cost_change"), "2");
  EXPECT_EQ(Field("d", "changes"), Field("w", "changes"));
}

TEST_F(NamedProblemTest, AnImpossibleChoiceIsAnAnswer) {
  EXPECT_THAT(Sh(R"("$SHARDLENS" why p.json best 1=whole --json w)"),
              FieldsAre(0, StartsWith("No valid plan"), _));
  EXPECT_EQ(Field("w", "status"), "infeasible");
}

TEST_F(NamedProblemTest, CommandsShareTheExitStatuses) {
  folder_.Write("none", "[]");
  for (const char* words :
       {"", "crve", "curve", "curve absent.json", "curve p.json --limits 1,,2",
        "curve p.json --json p.json", "curve p.json --report absent/r",
        "diff p.json best", "diff p.json best none",
        "diff p.json best best --json best", "diff p.json - -",
        "why p.json best 0", "why p.json best nobody=0"}) {
    EXPECT_THAT(Sh(absl::StrCat(R"("$SHARDLENS" )", words)),
                FieldsAre(2, "", HasSubstr("error: ")))
        << words;
  }
  EXPECT_EQ(
      Sh(R"("$SHARDLENS" diff p.json best best --json d >/dev/full)").status,
      1);
  EXPECT_EQ(Field("d", "cost_change"), "0");
}

using CommandTest = ShellTest;

TEST_F(CommandTest, EveryCommandHasHelpWithAnExampleAndJson) {
  EXPECT_THAT(
      Sh(R"(for name in $("$SHARDLENS" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p'); do
                      "$SHARDLENS" $name --help >help && grep -q "^  shardlens $name " help &&
                        grep -q -e '--json FILE' help && echo $name || exit 1
                    done)"),
      FieldsAre(0, AllOf(HasSubstr("curve\n"), HasSubstr("why\n")), ""));
}

TEST_F(CommandTest, ASignalEndsTheCurveWithTheBestSoFar) {
  EXPECT_THAT(Sh(R"("$SHARDLENS" curve hard.json inf --json c 2>log &
                    await grep -q gap log; kill -INT $!; wait $!)"),
              FieldsAre(0, HasSubstr("limit"), ""));
  EXPECT_THAT(Field("c", "points"), HasSubstr("interrupted"));
}

TEST_F(CommandTest, ASignalEndsABlockedRead) {
  EXPECT_THAT(
      Sh(R"(mkfifo p; "$SHARDLENS" curve p & exec 3>p; kill -TERM $!; wait $!)"),
      FieldsAre(1, "", HasSubstr("interrupted")));
}

}  // namespace
}  // namespace shardlens
