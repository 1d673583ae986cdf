#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "cli/parse.h"
#include "cli/run_evaluator.h"
#include "cli/run_solver.h"
#include "cli/time_budget.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "support/shared_files.h"

namespace shardlens::cli {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;

template <typename Arguments>
absl::StatusOr<Request> ParseInto(Arguments& arguments,
                                  const std::string& line) {
  return Parse(arguments.Describe().arguments,
               absl::StrSplit(line, ' ', absl::SkipEmpty()));
}

template <typename Arguments = SolverArguments>
Arguments Parsed(const std::string& line) {
  Arguments arguments;
  EXPECT_EQ(ParseInto(arguments, line).status(), absl::OkStatus()) << line;
  return arguments;
}

template <typename Arguments = SolverArguments>
std::string ErrorOf(const std::string& line) {
  Arguments arguments;
  return std::string(ParseInto(arguments, line).status().message());
}

// Under a problem of six nodes with six strategies each.
Rules RulesOf(const std::string& line) {
  ProblemBuilder builder;
  const std::vector<int64_t> ones(6, 1);
  for (int node = 0; node < 6; ++node) builder.AddNode({0, 1}, ones, ones);
  return Parsed(line).rules.For(builder.Build().value()).value();
}

TEST(ArgumentsTest, TakesFlagsInEitherFormAnywhere) {
  const std::string line =
      "--threads 3 p.json --seed=9 --strict 1.5 --pin=1=2 --pin 3=0 "
      "--forbid 4=5 --gap 0.01 --overbudget-cost 7 --json=a=b --start -";
  const SolverArguments arguments = Parsed(line);
  const Rules rules = RulesOf(line);
  const Options& options = arguments.options;
  EXPECT_EQ(arguments.problem_path, "p.json");
  EXPECT_EQ(arguments.json_path, "a=b");
  EXPECT_EQ(arguments.start_path, "-");
  EXPECT_EQ(options.time_limit, 1.5);
  EXPECT_EQ(options.threads, 3);
  EXPECT_EQ(options.seed, 9);
  EXPECT_EQ(options.gap, 0.01);
  EXPECT_TRUE(rules.strict);
  EXPECT_EQ(rules.overbudget_cost, 7);
  EXPECT_THAT(rules.pins, ElementsAre(FieldsAre(1, 2), FieldsAre(3, 0)));
  EXPECT_THAT(rules.forbids, ElementsAre(FieldsAre(4, 5)));
}

TEST(ArgumentsTest, WorkLimitLiftsOnlyTheDefaultTimeLimit) {
  EXPECT_EQ(Parsed("p").options.time_limit, 60);
  EXPECT_TRUE(std::isinf(Parsed("p --work-limit 2").options.time_limit));
  EXPECT_EQ(Parsed("p 5 --work-limit 2").options.time_limit, 5);
}

TEST(ArgumentsTest, TheLastUsageLimitWins) {
  const Rules factor = RulesOf("p --usage-limit 9 --usage-limit 1.2x");
  EXPECT_EQ(factor.usage_limit, std::nullopt);
  EXPECT_EQ(factor.usage_limit_factor, 1.2);
  const Rules number = RulesOf("p --usage-limit 1.2x --usage-limit 9");
  EXPECT_EQ(number.usage_limit, 9);
  EXPECT_EQ(number.usage_limit_factor, std::nullopt);
}

TEST(ArgumentsTest, CollectsTechniquesToDisable) {
  const std::string first(TechniqueNames().front());
  const std::string last(TechniqueNames().back());
  const std::string line =
      absl::StrCat("p --disable ", first, ",", last, " --disable=", first);
  EXPECT_THAT(Parsed(line).options.disable, ElementsAre(first, last, first));
}

TEST(ArgumentsTest, TwoDashesEndTheFlags) {
  EXPECT_EQ(Parsed("-- --help").problem_path, "--help");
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
      {"--json= p 5", "--json: expected a file name"},
      {"p --thread --help", "unknown flag --thread"},
      {"p --json -", "--json: expected a file name"},
      {"p --quiet=1", "--quiet takes no value"},
      {"--help=1", "--help takes no value"},
      {"p --threads 0", "from 1 to 256"},
      {"p --seed -1", "--seed: expected"},
      {"p --work-limit -1", "--work-limit: expected"},
      {"p --pin 3", "NODE=STRATEGY"},
      {"p --forbid embed", "NODE=STRATEGY"},
      {"p --usage-limit 1.2", "such as 1.2x"},
      {"p --usage-limit infx", "such as 1.2x"},
      {"p --overbudget-cost 0.5", "a whole number"},
      {"p --disable nothing", "--disable: expected one of"},
      {"- --start -", "cannot both come from standard input"},
  };
  for (const auto& [line, message] : cases) {
    EXPECT_THAT(ErrorOf(line), HasSubstr(message)) << line;
  }
}

TEST(ArgumentsTest, EvaluatorReadsThePlanFromStandardInputByDefault) {
  EXPECT_EQ(Parsed<EvaluatorArguments>("p").plan_path, "-");
  EXPECT_EQ(Parsed<EvaluatorArguments>("p plan").plan_path, "plan");
  EXPECT_THAT(ErrorOf<EvaluatorArguments>("-"), HasSubstr("cannot both"));
  EXPECT_THAT(ErrorOf<EvaluatorArguments>("p --seed 1"),
              HasSubstr("iopddl only"));
}

TEST(ArgumentsTest, NumbersAreDecimal) {
  EXPECT_EQ(Parsed("p --threads 010").options.threads, 10);
  EXPECT_EQ(Parsed("p --seed 010").options.seed, 10);
  EXPECT_EQ(RulesOf("p --usage-limit 010").usage_limit, 10);
  EXPECT_TRUE(std::isinf(Parsed("p inf").options.time_limit));
}

TEST(ArgumentsTest, HelpEndsTheReading) {
  SolverArguments arguments;
  EXPECT_EQ(ParseInto(arguments, "a b c -h --threads x").value(),
            Request::kHelp);
  EXPECT_EQ(ParseInto(arguments, "--version --help").value(),
            Request::kVersion);
  EXPECT_THAT(ErrorOf("--threads x --help"), HasSubstr("--threads"));
}

TEST(ArgumentsTest, AListTakesTheRemainingWords) {
  std::vector<std::string> logs;
  std::string cluster;
  const std::vector<Argument> rows = {
      Input("LOG...", "", logs).Required(),
      Input("--cluster FILE", "", cluster).Required()};
  ASSERT_TRUE(Parse(rows, {"a", "b", "--cluster", "c", "--", "--d"}).ok());
  EXPECT_THAT(logs, ElementsAre("a", "b", "--d"));
  EXPECT_EQ(Parse(rows, {"a"}).status().message(), "missing --cluster FILE");
}

TEST(HelpTest, ListsOnlyTheFlagsThatAProgramTakes) {
  EXPECT_THAT(HelpText(SolverArguments().Describe()), HasSubstr("  --seed N"));
  const std::string help = HelpText(EvaluatorArguments().Describe());
  EXPECT_THAT(help, HasSubstr("  --pin "));
  EXPECT_THAT(help, testing::Not(HasSubstr("--seed")));
}

TEST(HelpTest, TheManualCoversEveryFlag) {
  const std::string manual = FileContents(SHARDLENS_SOURCE_DIR "/docs/cli.md");
  SolverArguments arguments;
  for (const Argument& argument : arguments.Describe().arguments) {
    EXPECT_THAT(manual, HasSubstr("`" + argument.name()));
  }
}

TEST(TimeBudgetTest, LeavesTimeForWhatFollowsTheSearch) {
  const double plain = SearchSeconds(10, 2, Problem(), {});
  EXPECT_LT(plain, 8);
  EXPECT_GT(plain, 7.5);
  EXPECT_LT(SearchSeconds(10, 2, Problem(), {.writes_report = true}), plain);
  EXPECT_EQ(SearchSeconds(1, 2, Problem(), {}), 0);
  EXPECT_TRUE(std::isinf(SearchSeconds(INFINITY, 2, Problem(), {})));
}

}  // namespace
}  // namespace shardlens::cli
