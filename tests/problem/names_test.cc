#include "shardlens/names.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "problem/checked_problem.h"
#include "shardlens/evaluate.h"
#include "shardlens/io.h"

namespace shardlens {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Problem NamedModel() {
  const std::vector<std::pair<std::string, std::vector<std::string>>> nodes = {
      {"embed", {"whole", "rows", "columns"}},
      {"layers.0.wq", {"whole", "rows", "P(x, None)"}},
      {"layers.1.wq", {"rows", "whole"}},
      {"add", {"S0,R", "S0", "R"}},
      {"add", {"same", "same"}},
      {"0", {"1", "0"}},
      {"heads[2].k=v", {"a=b", "c"}},
      {"line\nbreak\x1b", {"", "b"}}};
  ProblemBuilder builder;
  for (const auto& [name, strategies] : nodes) {
    const std::vector<int64_t> sizes(strategies.size(), int64_t{1} << 30);
    const int node = builder.AddNode({0, 1}, sizes, sizes);
    builder.SetNodeName(node, name);
    builder.SetStrategyNames(node, strategies);
  }
  builder.SetUnits({"ns", "bytes"});
  return builder.Build().value();
}

// In indices, or the error.
std::string Resolved(const std::string& text) {
  const auto sets = ParseChoices(NamedModel(), text);
  if (!sets.ok()) return std::string(sets.status().message());
  return absl::StrJoin(*sets, " ", [](std::string* out, const ChoiceSet& set) {
    absl::StrAppend(out, set.node, "=", absl::StrJoin(set.strategies, ","));
  });
}

TEST(NamesTest, ResolvesNamesIndicesPatternsAndSets) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"embed=rows", "0=1"},
      {" embed = columns, rows ", "0=1,2"},
      {"0=02", "0=2"},
      {"5=1", "5=1"},
      {"layers.*.wq=rows", "1=1 2=0"},
      {"layers.[01].w?=2,0", "1=0,2 2=0"},
      {"layers.0.wq=P(x, None),whole", "1=0,2"},
      {"layers.0.wq=P*", "1=2"},
      {"3=S0,R", "3=0"},
      {"3=R,S0", "3=1,2"},
      {"heads[2].k=v=a=b", "6=0"},
      {"heads[2].*=c", "6=1"}};
  for (const auto& [text, choices] : cases)
    EXPECT_EQ(Resolved(text), choices) << text;
}

TEST(NamesTest, ErrorsSayWhatWasMeant) {
  const std::vector<std::pair<const char*, const char*>> cases = {
      {"embd=rows", R"(there is no node "embd"; did you mean "embed"?)"},
      {"wq=rows", R"(did you mean "layers.0.wq" or "layers.1.wq"?)"},
      {"layer.*.wq=0",
       R"(no node matches "layer.*.wq"; did you mean "layers.0)"},
      {"embed=Rows",
       R"(node embed has no strategy "Rows"; did you mean "rows"?)"},
      {"1=P(y, None)", R"-(did you mean "P(x, None)"?)-"},
      {"layers.*=2", "node layers.1.wq has strategies 0 to 1"},
      {"add=0", "ambiguous: nodes 3, 4 have it"},
      {"4=same", "ambiguous: strategies 0, 1 of node 4 (add)"},
      {"8=0", "there is no node 8; the problem has 8"},
      {"99999999999=0", "there is no node 99999999999"},
      {"0=-1", "node embed has strategies 0 to 2"},
      {"0=1,", R"(no strategy "")"},
      {"embed", "expected NODE=STRATEGY"},
      {"embed=", "expected NODE=STRATEGY"}};
  for (const auto& [text, message] : cases)
    EXPECT_THAT(Resolved(text), HasSubstr(message));
  EXPECT_THAT(FindNode(NamedModel(), "layers.*").status().ToString(),
              HasSubstr("matches layers.0.wq, layers.1.wq"));
  EXPECT_THAT(FindNode(Problem(), "x").status().ToString(),
              HasSubstr("no names"));
}

TEST(NamesTest, LabelsAreUnambiguousAndSafeToPrint) {
  const Problem problem = NamedModel();
  EXPECT_EQ(ChoiceLabel(problem, {0, 1}), "embed=rows");
  EXPECT_EQ(ChoiceLabel(problem, {5, 0}), "5 (0)=0 (1)");
  EXPECT_EQ(ChoiceSetLabel(problem, {7, {0, 1}}), "line break =0,b");
}

TEST(NamesTest, AllRulesOfANodeHoldAtOnce) {
  const Problem problem = NamedModel();
  Rules rules;
  ASSERT_TRUE(AddPin(problem, "embed=rows,columns", rules).ok());
  ASSERT_TRUE(AddPin(problem, "embed", {"whole", "1"}, rules).ok());
  ASSERT_TRUE(AddForbid(problem, "*=whole", rules).ok());
  EXPECT_THAT(AddPin(problem, "*=whole", rules).ToString(),
              HasSubstr("pin *=whole: node 3"));
  EXPECT_TRUE(rules.pins.empty());
  const auto checked = problem::CheckedProblem::Make(problem, rules).value();
  EXPECT_THAT(*checked.Excluded(0), ElementsAre(true, false, true));
  EXPECT_THAT(checked.SmallestPlan(), ElementsAre(1, 1, 0, 0, 0, 0, 0, 0));
  EXPECT_FALSE(checked.PlainlyInfeasible());
  EXPECT_EQ(Evaluate(problem, Plan(8), rules)->violation,
            "node embed has strategy whole, but is pinned to rows or columns");
  EXPECT_EQ(
      Evaluate(problem, Plan(8), {.usage_limit = int64_t{15} << 29})->violation,
      "usage 8 GiB at time 0 exceeds the limit 7.5 GiB by 512 MiB");
  EXPECT_FALSE(Evaluate(problem, Plan(8), {.pin_sets = {{0, {}}}}).ok());
  EXPECT_FALSE(Evaluate(problem, Plan(8), {.pin_sets = {{0, {1, 3}}}}).ok());
}

TEST(NamesTest, PlansMayUseThem) {
  const Problem problem = NamedModel();
  EXPECT_THAT(
      ParsePlanFor(problem, "log \"[\n[\"rows\",\n\"P(x, None)\", null, 2]")
          .value(),
      ElementsAre(1, 2, kUndecided, 2));
  EXPECT_THAT(
      ParsePlanFor(problem,
                   R"({"layers.*": "rows", "1": 0, "heads[2].k=v": "c"})")
          .value(),
      ElementsAre(-1, 0, 0, -1, -1, -1, 1, -1));
  EXPECT_THAT(
      ParsePlanFor(problem, R"(["row"])").status().ToString(),
      HasSubstr(R"(plan[0]: node embed has no strategy "row"; did you)"));
  EXPECT_THAT(ParsePlanFor(problem, R"({"points": []})").status().ToString(),
              HasSubstr("expected a summary"));
}

TEST(NamesTest, TheBuilderRefusesNamesThatDoNotFit) {
  for (const int node : {-1, 0, 1, 2'000'000'000}) {
    ProblemBuilder builder;
    builder.AddNode({0, 1}, {1}, {1});
    builder.SetStrategyNames(node, {"a", "b"});
    EXPECT_THAT(builder.Build().status().ToString(),
                HasSubstr(node == 0 ? "strategy_names[0]: 2 entries"
                                    : "there is no node"));
  }
}

}  // namespace
}  // namespace shardlens
