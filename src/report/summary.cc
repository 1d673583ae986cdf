#include "shardlens/summary.h"

#include <cmath>
#include <optional>
#include <sstream>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "nlohmann/json.hpp"
#include "shardlens/version.h"

namespace shardlens {
namespace {

using Json = nlohmann::ordered_json;

Json DecimalOrNull(std::optional<Total> total) {
  if (!total) return nullptr;
  return (std::ostringstream() << *total).str();
}

double RoundToMicros(double seconds) { return std::round(seconds * 1e6) / 1e6; }

// A run that stopped before it began has no bound, not a bound of zero.
bool HasBound(const Result& result) {
  return result.has_plan() ||
         (result.status == SolveStatus::kUnknown && !result.history.empty());
}

Json Fields(const Result& result) {
  const auto if_planned = [&](const Json& value) {
    return result.has_plan() ? value : Json();
  };
  return {
      {"format_version", kSummaryFormatVersion},
      {"solver_version", SHARDLENS_VERSION},
      {"status", Name(result.status)},
      {"cost", if_planned(DecimalOrNull(result.cost))},
      {"lower_bound",
       HasBound(result) ? DecimalOrNull(result.lower_bound) : Json()},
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

}  // namespace

// Laid out by hand: nlohmann would give each of 60,000 strategies a line.
std::string JsonSummary(const Result& result) {
  std::string text = "{\n";
  const Json fields = Fields(result);
  for (const auto& field : fields.items()) {
    absl::StrAppend(&text, "  \"", field.key(), "\": ", Compact(field.value()),
                    ",\n");
  }
  absl::StrAppend(&text, "  \"plan\": [",
                  result.has_plan() ? absl::StrJoin(result.plan, ", ") : "",
                  "],\n  \"history\": [",
                  absl::StrJoin(result.history, ",", AppendHistoryLine),
                  "\n  ]\n}\n");
  return text;
}

}  // namespace shardlens
