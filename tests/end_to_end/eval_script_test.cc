// eval.sh, and the bundled problems that it scores.

#include <string>
#include <vector>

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

class EvalScriptTest : public ShellTest {
 protected:
  Outcome Score(const std::string& words) const {
    return Sh(R"("$SOURCE/eval.sh" --solver "$IOPDDL" --evaluator "$EVAL" )" +
              words);
  }

  // Creates ./other, a solver that knows only `PROBLEM SECONDS`.
  void WriteSolver(const std::string& body) const {
    folder_.Write("other", "#!/bin/sh\n[ $# = 2 ] || exit 64\n" + body);
    ASSERT_EQ(Sh("chmod +x other").status, 0);
  }
};

TEST_F(EvalScriptTest, ScoresTheBundledProblemsAndSavesTheTable) {
  const Outcome outcome = Score("--seconds 0.3");
  EXPECT_THAT(outcome, FieldsAre(0, HasSubstr("of 3; 3 of 3 valid"), _));
  EXPECT_EQ(Sh("cat result-[0-9][0-9][0-9][0-9]-[0-9][0-9][0-9][0-9]").out,
            outcome.out);
}

TEST_F(EvalScriptTest, ShowsPointsBoundGapAndWhenTheReferenceWasReached) {
  // Problems are known by name, and B's reference is 532843.
  folder_.Write("B.json", R"({"problem": {"nodes": {"intervals": [[0, 1]],
      "costs": [[532843, 1065686]], "usages": [[0, 0]]}}})");
  EXPECT_THAT(Score("B.json").out,
              ContainsRegex("B +532843 +532843 +1.0000 +532843 +0.000% "
                            "+[0-9.]+ +[0-9.]+ +valid"));
  EXPECT_THAT(Score("--pin 0=1 B.json").out,
              AllOf(ContainsRegex("0.5000 +1065686 +0.000% +- "),
                    HasSubstr("total: 0.5000 points of 1")));
}

TEST_F(EvalScriptTest, GivesRulesToBothPrograms) {
  EXPECT_THAT(Score("--usage-limit 13 --threads 1 --strict tiny.json"),
              FieldsAre(0, ContainsRegex("tiny +8 "), _));
}

TEST_F(EvalScriptTest, KeepsCostsPast64Bits) {
  folder_.Write("a b.json", R"({"problem": {"nodes": {
      "intervals": [[0, 1], [0, 1], [0, 1]], "usages": [[0], [0], [0]],
      "costs": [[9e18], [9e18], [9000000000000000001]]}}})");
  EXPECT_THAT(Score("'a b.json'").out,
              ContainsRegex("a b +27000000000000000001 .* "
                            "27000000000000000001 .*pays 3 forbidden"));
}

TEST_F(EvalScriptTest, GoesOnAfterAFailure) {
  folder_.Write("broken.json", "{");
  EXPECT_THAT(Score(". absent.json --seconds=0.1"),
              FieldsAre(1,
                        AllOf(ContainsRegex("broken .*FAILED.*line 1"),
                              HasSubstr("2 of 4 valid")),
                        _));
}

TEST_F(EvalScriptTest, GivesAnotherSolverPlainJsonAndTheContestsLimit) {
  WriteSolver(R"(grep -q usage_limit "$1" && [ "$2" = 300 ] && echo '[1, 1]')");
  ASSERT_EQ(Sh("gzip <tiny.json >asplos-2025-iopddl-V.json.gz").status, 0);
  EXPECT_THAT(Score("--solver other *.gz"),
              FieldsAre(0, ContainsRegex("-V +19 +1632051 "), _));
}

TEST_F(EvalScriptTest, FailsAPlanThatIsInvalidOrLate) {
  WriteSolver("echo '[0, 0]'");
  EXPECT_THAT(Score("--solver other tiny.json"),
              FieldsAre(1, ContainsRegex("FAILED.*time 2"), _));
  WriteSolver("sleep 1.1; echo '[0, 2]'");
  EXPECT_THAT(Score("--solver other tiny.json --seconds 0"),
              FieldsAre(1, HasSubstr("FAILED: late"), _));
}

TEST_F(EvalScriptTest, AllowsAnotherSolverItsReadingTime) {
  WriteSolver("sleep 1.1; echo '[0, 2]'");
  folder_.Write("large.json",
                Contents("tiny.json") + std::string(10'000'000, ' '));
  EXPECT_THAT(Score("--solver other large.json --seconds 0"),
              FieldsAre(0, HasSubstr("1 of 1 valid"), _));
}

TEST_F(EvalScriptTest, ASignalEndsTheSolverToo) {
  WriteSolver("echo $$ >pid; exec sleep 60");
  EXPECT_THAT(
      Sh(R"sh("$SOURCE/eval.sh" --solver other --evaluator "$EVAL" tiny.json >/dev/null &
                    await test -s pid; kill -TERM $!; wait $!; echo $?
                    test ! -e "/proc/$(cat pid)")sh"),
      FieldsAre(0, "143\n", ""));
}

TEST_F(EvalScriptTest, RefusesBadUsage) {
  for (const char* words : {"--seconds soon", "--seconds", "--solver absent"}) {
    EXPECT_THAT(Score(words), FieldsAre(2, "", HasSubstr("error"))) << words;
  }
}

TEST_F(EvalScriptTest, TheBundledProblemsComeFromTheGenerator) {
  const auto rows =
      ReadRows(SHARDLENS_SOURCE_DIR "/benchmarks/generated.csv", ',');
  ASSERT_EQ(rows.size(), 3);
  for (const std::vector<std::string>& row : rows) {
    const std::string script = absl::StrCat(
        R"("$BUILD/benchmarks/generate_problem" )", row.at(3), " ", row.at(4),
        R"( p.json && cmp p.json "$SOURCE/benchmarks/)", row[0], R"(.json")");
    EXPECT_EQ(Sh(script).status, 0) << row[0];
  }
}

}  // namespace
}  // namespace shardlens
