#include <string>
#include <utility>

#include "absl/strings/str_cat.h"
#include "end_to_end/shell.h"
#include "gmock/gmock.h"

namespace shardlens {
namespace {

using ::testing::_;
using ::testing::AllOf;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::StartsWith;

using EvaluatorTest = ShellTest;

TEST_F(EvaluatorTest, PrintsTheFiguresOfAValidPlan) {
  EXPECT_THAT(Sh(R"(printf '# log\r\n[0, 2]\r\n\r\n' | "$EVAL" tiny.json)"),
              FieldsAre(0,
                        "cost: 17\nnode_cost: 13\nedge_cost: 4\npeak_usage: 7\n"
                        "peak_time: 2\nusage_limit: 8\nforbidden_terms: 0\n"
                        "valid: yes\n",
                        ""));
}

TEST_F(EvaluatorTest, TakesTheSolversSummary) {
  EXPECT_THAT(Sh(R"("$IOPDDL" tiny.json --quiet --json s >/dev/null &&
                    "$EVAL" - s --report r <tiny.json)"),
              FieldsAre(0, StartsWith("cost: 17\n"), ""));
  EXPECT_THAT(Contents("r"), HasSubstr("</html>"));
}

TEST_F(EvaluatorTest, SaysWhyAPlanIsNotValid) {
  const std::pair<const char*, const char*> cases[] = {{"[0, 0]", "time 2"},
                                                       {"[0, 3]", "node 1"},
                                                       {"[0]", "2 nodes"},
                                                       {"[]", "missing"},
                                                       {"", "plan"}};
  for (const auto& [plan, reason] : cases) {
    EXPECT_THAT(
        Sh(absl::StrCat("echo '", plan, R"(' | "$EVAL" tiny.json)")),
        FieldsAre(1, AllOf(HasSubstr("valid: no\nreason: "), HasSubstr(reason)),
                  HasSubstr(reason)))
        << plan;
  }
  EXPECT_EQ(Sh(R"(echo '[0, 2]' | "$EVAL" tiny.json --pin 0=1)").status, 1);
}

TEST_F(EvaluatorTest, FailuresOfItsOwnAreNoVerdict) {
  folder_.Write("plan", "[0, 2]");
  for (const char* words :
       {"absent.json plan", "tiny.json plan --pin 9=0",
        "tiny.json plan --report plan", "tiny.json plan >/dev/full"}) {
    EXPECT_THAT(Sh(absl::StrCat(R"("$EVAL" )", words)),
                FieldsAre(2, "", StartsWith("eval: error: ")))
        << words;
  }
}

TEST_F(EvaluatorTest, CtrlCOnThePipelineStillJudgesTheBestPlan) {
  // Job control gives the pipeline a process group, as a terminal does. Opening
  // `p` shows that the evaluator is running.
  EXPECT_THAT(Sh(R"(set -m; mkfifo p
                    "$IOPDDL" hard.json inf 2>log | "$EVAL" p &
                    cat hard.json >p; await grep -q gap log
                    kill -INT %1; wait $!)"),
              FieldsAre(0, HasSubstr("valid: yes"), _));
}

}  // namespace
}  // namespace shardlens
