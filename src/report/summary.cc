// Laid out by hand: a JSON library would give each of 60,000 strategies a line.

#include "shardlens/summary.h"

#include <array>
#include <charconv>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "io/json_string.h"
#include "problem/lookup.h"
#include "shardlens/io.h"
#include "shardlens/problem.h"
#include "shardlens/quantity.h"
#include "shardlens/solve.h"
#include "shardlens/version.h"

namespace shardlens {
namespace report {
namespace {

// Keys, each with the JSON text of its value.
using SummaryFields = std::vector<std::pair<std::string, std::string>>;

std::string JoinFields(const SummaryFields& fields, const char* colon,
                       const char* comma) {
  return absl::StrJoin(fields, comma, [&](std::string* out, const auto& field) {
    absl::StrAppend(out, io::EncodeJsonString(field.first), colon,
                    field.second);
  });
}

std::string CompactObject(const SummaryFields& fields) {
  return "{" + JoinFields(fields, ":", ",") + "}";
}

std::string StringOrNull(std::string_view text) {
  return text.empty() ? "null" : io::EncodeJsonString(text);
}

// Without a unit, that is every digit.
std::string TotalOrNull(std::optional<Total> total,
                        std::string_view unit = "") {
  return total ? io::EncodeJsonString(FormatQuantity(*total, unit)) : "null";
}

// Always with a point or an exponent, so that readers see one type.
std::string RealOrNull(std::optional<double> value) {
  if (!value || !std::isfinite(*value)) return "null";
  std::array<char, 32> buffer{};
  const std::string text(
      buffer.data(),
      std::to_chars(buffer.data(), buffer.data() + buffer.size(), *value).ptr);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

std::string RoundedSeconds(double seconds) {
  return RealOrNull(std::round(seconds * 1e6) / 1e6);
}

template <typename Value>
std::optional<Value> OnlyIf(bool is_known, Value value) {
  return is_known ? std::optional(value) : std::nullopt;
}

SummaryFields ResultFields(const Result& result) {
  const bool planned = result.has_plan();
  const auto add_warning = [](std::string* out, const std::string& warning) {
    *out += io::EncodeJsonString(warning);
  };
  return {
      {"format_version", absl::StrCat(kSummaryFormatVersion)},
      {"solver_version", StringOrNull(SHARDLENS_VERSION)},
      {"status", StringOrNull(Name(result.status))},
      {"cost", TotalOrNull(OnlyIf(planned, result.cost))},
      {"lower_bound",
       TotalOrNull(OnlyIf(result.has_bound(), result.lower_bound))},
      {"gap", RealOrNull(OnlyIf(planned,
                                RelativeGap(result.cost, result.lower_bound)))},
      {"peak_usage", TotalOrNull(OnlyIf(planned, result.peak_usage))},
      {"usage_limit", TotalOrNull(result.usage_limit)},
      {"forbidden_terms", absl::StrCat(planned ? result.forbidden_terms : 0)},
      {"seconds", RoundedSeconds(result.seconds)},
      {"work", RealOrNull(result.work)},
      {"stop_reason", StringOrNull(Name(result.stop_reason))},
      {"explanation", StringOrNull(result.explanation)},
      {"warnings",
       "[" + absl::StrJoin(result.warnings, ",", add_warning) + "]"},
  };
}

// The totals again, for people.
std::string TotalsInUnits(const Units& units, const Result& result) {
  const bool planned = result.has_plan();
  return CompactObject(
      {{"cost", TotalOrNull(OnlyIf(planned, result.cost), units.cost)},
       {"lower_bound",
        TotalOrNull(OnlyIf(result.has_bound(), result.lower_bound),
                    units.cost)},
       {"peak_usage",
        TotalOrNull(OnlyIf(planned, result.peak_usage), units.usage)},
       {"usage_limit", TotalOrNull(result.usage_limit, units.usage)}});
}

// An index stands in for a name that is missing or would be ambiguous.
std::string PlanByName(const Problem& problem, const Plan& plan) {
  SummaryFields choices;
  for (int node = 0; node < problem.node_count(); ++node) {
    const std::string index = absl::StrCat(node);
    const auto strategy = problem::UniqueName(problem, node, plan[node]);
    choices.emplace_back(
        problem::UniqueName(problem, node).value_or(index),
        strategy ? io::EncodeJsonString(*strategy) : absl::StrCat(plan[node]));
  }
  return "{" + JoinFields(choices, ": ", ", ") + "}";
}

void AppendHistoryLine(std::string* text, const Progress& point) {
  absl::StrAppend(
      text, "\n    ",
      CompactObject({{"seconds", RoundedSeconds(point.seconds)},
                     {"cost", TotalOrNull(point.cost)},
                     {"lower_bound", TotalOrNull(point.lower_bound)}}));
}

std::string SummaryText(const Problem& problem, const Result& result) {
  SummaryFields fields = ResultFields(result);
  if (const Units& units = problem.units();
      !units.cost.empty() || !units.usage.empty()) {
    fields.emplace_back("units",
                        CompactObject({{"cost", StringOrNull(units.cost)},
                                       {"usage", StringOrNull(units.usage)}}));
    fields.emplace_back("in_units", TotalsInUnits(units, result));
  }
  if (problem.has_names() && result.has_plan()) {
    fields.emplace_back("named_plan", PlanByName(problem, result.plan));
  }
  fields.emplace_back("plan",
                      result.has_plan() ? FormatPlan(result.plan) : "[]");
  fields.emplace_back(
      "history",
      "[" + absl::StrJoin(result.history, ",", AppendHistoryLine) + "\n  ]");
  return "{\n  " + JoinFields(fields, ": ", ",\n  ") + "\n}\n";
}

}  // namespace
}  // namespace report

std::string JsonSummary(const Result& result) {
  return report::SummaryText(Problem(), result);
}

std::string JsonSummary(const Problem& problem, const Result& result) {
  return report::SummaryText(problem, result);
}

}  // namespace shardlens
