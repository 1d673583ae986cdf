#include "cli/arguments.h"

#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "cli/flags.h"
#include "cli/help.h"
#include "cli/time_budget.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "support/shared_files.h"

namespace shardlens::cli {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;

absl::StatusOr<Arguments> Parse(const std::string& line,
                                Program program = Program::kSolver) {
  const std::vector<std::string> words =
      absl::StrSplit(line, ' ', absl::SkipEmpty());
  return ParseArguments(program, words);
}

std::string ErrorOf(const std::string& line, Program program) {
  return std::string(Parse(line, program).status().message());
}

TEST(ArgumentsTest, TakesFlagsInEitherFormAnywhere) {
  const Arguments arguments =
      Parse(
          "--threads 3 p.json --seed=9 --strict 1.5 --pin=1=2 --pin 3=0 "
          "--forbid 4=5 --gap 0.01 --overbudget-cost 7 --json=a=b --start -")
          .value();
  const Options& options = arguments.options;
  EXPECT_EQ(arguments.problem_path, "p.json");
  EXPECT_EQ(arguments.json_path, "a=b");
  EXPECT_EQ(arguments.plan_path, "-");
  EXPECT_EQ(options.time_limit, 1.5);
  EXPECT_EQ(options.threads, 3);
  EXPECT_EQ(options.seed, 9);
  EXPECT_EQ(options.gap, 0.01);
  EXPECT_TRUE(options.rules.strict);
  EXPECT_EQ(options.rules.overbudget_cost, 7);
  EXPECT_THAT(options.rules.pins,
              ElementsAre(FieldsAre(1, 2), FieldsAre(3, 0)));
  EXPECT_THAT(options.rules.forbids, ElementsAre(FieldsAre(4, 5)));
}

TEST(ArgumentsTest, WorkLimitLiftsOnlyTheDefaultTimeLimit) {
  EXPECT_EQ(Parse("p").value().options.time_limit, 60);
  EXPECT_TRUE(std::isinf(Parse("p --work-limit 2").value().options.time_limit));
  EXPECT_EQ(Parse("p 5 --work-limit 2").value().options.time_limit, 5);
}

TEST(ArgumentsTest, TheLastUsageLimitWins) {
  const Rules factor =
      Parse("p --usage-limit 9 --usage-limit 1.2x").value().options.rules;
  EXPECT_EQ(factor.usage_limit, std::nullopt);
  EXPECT_EQ(factor.usage_limit_factor, 1.2);
  const Rules number =
      Parse("p --usage-limit 1.2x --usage-limit 9").value().options.rules;
  EXPECT_EQ(number.usage_limit, 9);
  EXPECT_EQ(number.usage_limit_factor, std::nullopt);
}

TEST(ArgumentsTest, CollectsTechniquesToDisable) {
  const std::string first(TechniqueNames().front());
  const std::string last(TechniqueNames().back());
  const std::string line =
      absl::StrCat("p --disable ", first, ",", last, " --disable=", first);
  EXPECT_THAT(Parse(line).value().options.disable,
              ElementsAre(first, last, first));
}

TEST(ArgumentsTest, TwoDashesEndTheFlags) {
  EXPECT_EQ(Parse("-- --help").value().problem_path, "--help");
}

TEST(ArgumentsTest, ErrorsNameWhatIsWrong) {
  const std::pair<const char*, const char*> cases[] = {
      {"", "missing PROBLEM"},
      {"p 1 extra", "unexpected argument extra"},
      {"p -1", "SECONDS: expected"},
      {"p nan", "SECONDS: expected"},
      {"p 5s", "got \"5s\""},
      {"p --thread 2", "unknown flag --thread"},
      {"p --threads", "--threads needs a value"},
      {"p --json --quiet", "--json needs a value"},
      {"p --json -", "--json: expected a file name"},
      {"p --quiet=1", "--quiet takes no value"},
      {"p --threads 0", "from 1 to 256"},
      {"p --seed -1", "--seed: expected"},
      {"p --work-limit -1", "--work-limit: expected"},
      {"p --pin 3", "NODE=STRATEGY"},
      {"p --forbid 1=-1", "NODE=STRATEGY"},
      {"p --usage-limit 1.2", "such as 1.2x"},
      {"p --usage-limit infx", "such as 1.2x"},
      {"p --overbudget-cost 0.5", "a whole number"},
      {"p --disable nothing", "--disable: expected one of"},
      {"- --start -", "cannot both come from standard input"},
  };
  for (const auto& [line, message] : cases) {
    EXPECT_THAT(ErrorOf(line, Program::kSolver), HasSubstr(message)) << line;
  }
}

TEST(ArgumentsTest, EvaluatorReadsThePlanFromStandardInputByDefault) {
  EXPECT_EQ(Parse("p", Program::kEvaluator).value().plan_path, "-");
  EXPECT_EQ(Parse("p plan", Program::kEvaluator).value().plan_path, "plan");
  EXPECT_THAT(ErrorOf("-", Program::kEvaluator), HasSubstr("cannot both"));
  EXPECT_THAT(ErrorOf("p --seed 1", Program::kEvaluator),
              HasSubstr("iopddl only"));
}

TEST(HelpTest, ListsExactlyTheFlagsThatEachProgramTakes) {
  for (const Program program : {Program::kSolver, Program::kEvaluator}) {
    const std::string help = HelpText(program);
    for (const Flag& flag : Flags()) {
      const bool listed =
          help.find(absl::StrCat("\n  ", flag.name, " ")) != std::string::npos;
      EXPECT_EQ(listed, flag.AppliesTo(program)) << flag.name;
    }
  }
}

TEST(HelpTest, TheManualCoversEveryFlag) {
  const std::string manual = FileContents(SHARDLENS_SOURCE_DIR "/docs/cli.md");
  for (const Flag& flag : Flags()) {
    EXPECT_THAT(manual, HasSubstr(absl::StrCat("`", flag.name)));
  }
}

TEST(TimeBudgetTest, LeavesTimeForWhatFollowsTheSearch) {
  const auto budget = [](const std::string& line, double elapsed) {
    return SearchSeconds(Parse(line).value(), Problem(), elapsed);
  };
  EXPECT_LT(budget("p 10", 2), 8);
  EXPECT_GT(budget("p 10", 2), 7.5);
  EXPECT_LT(budget("p 10 --report r", 2), budget("p 10", 2));
  EXPECT_EQ(budget("p 1", 2), 0);
  EXPECT_TRUE(std::isinf(budget("p --work-limit 1", 2)));
}

}  // namespace
}  // namespace shardlens::cli
