#include "shardlens/summary.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "nlohmann/json.hpp"
#include "shardlens/io.h"

namespace shardlens {
namespace {

using Json = nlohmann::json;

Result FeasibleResult() {
  return {.status = SolveStatus::kFeasible,
          .stop_reason = StopReason::kWorkLimit,
          .plan = {0, 2, 1},
          .cost = Total{kForbiddenCost} * 20,
          .peak_usage = 7,
          .forbidden_terms = 20,
          .lower_bound = Total{kForbiddenCost} * 15,
          .usage_limit = 8,
          .warnings = {"a \"quoted\"\nwarning"},
          .seconds = 1.5,
          .history = {{0.25, std::nullopt, -3}, {0.5, 9, 4}}};
}

TEST(SummaryTest, HoldsEveryFieldWithExactTotals) {
  Json summary = Json::parse(JsonSummary(FeasibleResult()));
  EXPECT_EQ(summary.erase("solver_version"), 1);
  EXPECT_EQ(summary, Json::parse(R"({
      "format_version": 1, "status": "feasible", "stop_reason": "work_limit",
      "cost": "20000000000000000000", "lower_bound": "15000000000000000000",
      "gap": 0.25, "peak_usage": "7", "usage_limit": "8", "forbidden_terms": 20,
      "seconds": 1.5, "work": 0, "explanation": null,
      "warnings": ["a \"quoted\"\nwarning"], "plan": [0, 2, 1],
      "history": [{"seconds": 0.25, "cost": null, "lower_bound": "-3"},
                  {"seconds": 0.5, "cost": "9", "lower_bound": "4"}]})"));
}

TEST(SummaryTest, ClaimsNoFiguresWithoutAPlan) {
  for (const auto status : {SolveStatus::kInfeasible, SolveStatus::kUnknown}) {
    const Json summary =
        Json::parse(JsonSummary({.status = status, .explanation = "why"}));
    for (const char* key : {"cost", "lower_bound", "gap", "peak_usage"}) {
      EXPECT_TRUE(summary.at(key).is_null()) << key;
    }
    EXPECT_EQ(summary.at("plan"), Json::array());
    EXPECT_EQ(summary.at("explanation"), "why");
  }
}

TEST(SummaryTest, KeepsTheBoundOfASearchThatFoundNoPlan) {
  const Result result = {.lower_bound = 4, .history = {{1, std::nullopt, 4}}};
  EXPECT_EQ(Json::parse(JsonSummary(result)).at("lower_bound"), "4");
}

TEST(SummaryTest, AddsNamesAndUnits) {
  ProblemBuilder builder;
  for (const char* name : {"a\"]}", "twin", "twin"}) {
    builder.SetNodeName(builder.AddNode({0, 1}, {0, 0, 0}, {0, 0, 0}), name);
  }
  builder.SetStrategyNames(1, {"x", "y", "z"});
  builder.SetUnits({.usage = "KiB"});
  const Problem problem = builder.Build().value();
  const std::string text = JsonSummary(problem, FeasibleResult());
  const Json summary = Json::parse(text);
  EXPECT_EQ(summary.at("units"),
            Json::parse(R"({"cost": null, "usage": "KiB"})"));
  EXPECT_EQ(summary.at("in_units").at("peak_usage"), "7 KiB");
  EXPECT_EQ(summary.at("peak_usage"), "7");
  EXPECT_EQ(summary.at("named_plan"),
            Json::parse(R"({"a\"]}": 0, "1": "z", "2": 1})"));
  EXPECT_EQ(ParsePlan(text).value(), Plan({0, 2, 1}));
  EXPECT_EQ(ParsePlanFor(problem, summary.at("named_plan").dump()).value(),
            Plan({0, 2, 1}));
}

TEST(SummaryTest, ReadsBackAsAPlan) {
  EXPECT_EQ(ParsePlan(JsonSummary(FeasibleResult())).value(), Plan({0, 2, 1}));
}

}  // namespace
}  // namespace shardlens
