#include "shardlens/summary.h"

#include <cmath>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "io/json_string.h"
#include "nlohmann/json.hpp"
#include "problem/lookup.h"
#include "shardlens/problem.h"
#include "shardlens/quantity.h"
#include "shardlens/version.h"

namespace shardlens {
namespace report {
namespace {

using Json = nlohmann::ordered_json;

Json DecimalOrNull(std::optional<Total> total) {
  if (!total) return nullptr;
  return (std::ostringstream() << *total).str();
}

double RoundToMicros(double seconds) { return std::round(seconds * 1e6) / 1e6; }

Json ResultFields(const Result& result) {
  const auto if_planned = [&](const Json& value) {
    return result.has_plan() ? value : Json();
  };
  return {
      {"format_version", kSummaryFormatVersion},
      {"solver_version", SHARDLENS_VERSION},
      {"status", Name(result.status)},
      {"cost", if_planned(DecimalOrNull(result.cost))},
      {"lower_bound",
       result.has_bound() ? DecimalOrNull(result.lower_bound) : Json()},
      {"gap", if_planned(RelativeGap(result.cost, result.lower_bound))},
      {"peak_usage", if_planned(DecimalOrNull(result.peak_usage))},
      {"usage_limit", DecimalOrNull(result.usage_limit)},
      {"forbidden_terms", result.has_plan() ? result.forbidden_terms : 0},
      {"seconds", RoundToMicros(result.seconds)},
      {"work", result.work},
      {"stop_reason", Name(result.stop_reason)},
      {"explanation",
       result.explanation.empty() ? Json() : Json(result.explanation)},
      {"warnings", result.warnings},
  };
}

// The totals again, for people.
void AddUnitFields(const Units& units, const Result& result, Json& fields) {
  if (units.cost.empty() && units.usage.empty()) return;
  const auto or_null = [](const std::string& unit) {
    return unit.empty() ? Json() : Json(unit);
  };
  const auto in = [](const std::string& unit, bool is_known, Total total) {
    return is_known ? Json(FormatQuantity(total, unit)) : Json();
  };
  fields["units"] = {{"cost", or_null(units.cost)},
                     {"usage", or_null(units.usage)}};
  fields["in_units"] = {
      {"cost", in(units.cost, result.has_plan(), result.cost)},
      {"lower_bound", in(units.cost, result.has_bound(), result.lower_bound)},
      {"peak_usage", in(units.usage, result.has_plan(), result.peak_usage)},
      {"usage_limit", in(units.usage, result.usage_limit.has_value(),
                         result.usage_limit.value_or(0))}};
}

std::string Compact(const Json& json) {
  return json.dump(/*indent=*/-1, ' ', /*ensure_ascii=*/false,
                   Json::error_handler_t::replace);
}

void AppendHistoryLine(std::string* text, const Progress& point) {
  absl::StrAppend(text, "\n    ",
                  Compact({{"seconds", RoundToMicros(point.seconds)},
                           {"cost", DecimalOrNull(point.cost)},
                           {"lower_bound", DecimalOrNull(point.lower_bound)}}));
}

// An index stands in for a name that is missing or would be ambiguous.
std::string NamedPlanField(const Problem& problem, const Plan& plan) {
  std::string text = "  \"named_plan\": {";
  for (int node = 0; node < problem.node_count(); ++node) {
    const std::string index = absl::StrCat(node);
    const auto strategy = problem::UniqueName(problem, node, plan[node]);
    absl::StrAppend(
        &text, node == 0 ? "" : ", ",
        io::EncodeJsonString(
            problem::UniqueName(problem, node).value_or(index)),
        ": ",
        strategy ? io::EncodeJsonString(*strategy) : absl::StrCat(plan[node]));
  }
  return text + "},\n";
}

// Laid out by hand: nlohmann would give each of 60,000 strategies a line.
std::string SummaryText(const Problem& problem, const Result& result) {
  std::string text = "{\n";
  Json fields = ResultFields(result);
  AddUnitFields(problem.units(), result, fields);
  for (const auto& field : fields.items()) {
    absl::StrAppend(&text, "  \"", field.key(), "\": ", Compact(field.value()),
                    ",\n");
  }
  if (problem.has_names() && result.has_plan()) {
    text += NamedPlanField(problem, result.plan);
  }
  absl::StrAppend(&text, "  \"plan\": [",
                  result.has_plan() ? absl::StrJoin(result.plan, ", ") : "",
                  "],\n  \"history\": [",
                  absl::StrJoin(result.history, ",", AppendHistoryLine),
                  "\n  ]\n}\n");
  return text;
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
