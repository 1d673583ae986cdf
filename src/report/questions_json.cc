// The answers of questions.h as JSON. A curve's points, and the plan that `Why`
// adapts, are whole summaries, so each serves wherever a summary does.

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "io/json_string.h"
#include "shardlens/questions.h"
#include "shardlens/summary.h"

namespace shardlens::report {
namespace {

// Of the fields that are written here; a summary has its own.
constexpr int kAnswerFormatVersion = 1;

std::string TotalJson(std::optional<Total> total) {
  return total ? absl::StrFormat("\"%d\"", *total) : "null";
}

std::string TextOrNull(std::string_view text) {
  return text.empty() ? "null" : io::EncodeJsonString(text);
}

std::string FieldLine(const char* key, const absl::AlphaNum& value) {
  return absl::StrCat("  \"", key, "\": ", value, ",\n");
}

// An item to a line.
std::string ListJson(const std::vector<std::string>& items) {
  if (items.empty()) return "[]";
  return absl::StrCat("[\n    ", absl::StrJoin(items, ",\n    "), "\n  ]");
}

std::string AnswerDocument(const Units& units, const std::string& fields) {
  return absl::StrCat("{\n", FieldLine("format_version", kAnswerFormatVersion),
                      fields, R"(  "units": {"cost": )", TextOrNull(units.cost),
                      ", \"usage\": ", TextOrNull(units.usage), "}\n}\n");
}

std::string EvaluationJson(const Evaluation& plan) {
  return absl::StrFormat(
      R"({"cost": %s, "peak_usage": %s, "forbidden_terms": %d, "valid": %s, "violation": %s})",
      TotalJson(plan.cost), TotalJson(plan.peak_usage), plan.forbidden_terms,
      plan.valid() ? "true" : "false", TextOrNull(plan.violation));
}

std::string ChangeJson(const Problem& problem, const NodeChange& change) {
  const auto names = problem.strategy_names(change.node);
  const auto name_of = [&](int strategy) {
    return names.empty() ? "null" : TextOrNull(names[strategy]);
  };
  return absl::StrFormat(
      R"({"node": %d, "name": %s, "before": %d, "before_name": %s, "after": %d, )"
      R"("after_name": %s, "cost_change": %s, "usage_change": %s})",
      change.node, TextOrNull(problem.node_name(change.node)), change.before,
      name_of(change.before), change.after, name_of(change.after),
      TotalJson(change.cost_change), TotalJson(change.usage_change));
}

// Without a second plan, only `before` has a value.
std::string DiffFields(const Problem& problem, const PlanDiff& diff,
                       bool has_after) {
  const auto if_after = [&](const std::string& json) {
    return has_after ? json : "null";
  };
  std::vector<std::string> changes;
  changes.reserve(diff.changes.size());
  for (const NodeChange& change : diff.changes)
    changes.push_back(ChangeJson(problem, change));
  return absl::StrCat(
      FieldLine("cost_change",
                if_after(TotalJson(diff.after.cost - diff.before.cost))),
      FieldLine("peak_change", if_after(TotalJson(diff.after.peak_usage -
                                                  diff.before.peak_usage))),
      FieldLine("before", EvaluationJson(diff.before)),
      FieldLine("after", if_after(EvaluationJson(diff.after))),
      FieldLine("changes", ListJson(changes)));
}

}  // namespace
}  // namespace shardlens::report

namespace shardlens {

std::string JsonSummary(const Problem& problem, const Curve& curve) {
  using report::FieldLine;
  std::vector<std::string> points;
  for (const Result& point : curve.points) {
    std::string summary = JsonSummary(problem, point);
    summary.pop_back();
    points.push_back(absl::StrReplaceAll(summary, {{"\n", "\n    "}}));
  }
  return report::AnswerDocument(
      problem.units(),
      absl::StrCat(
          FieldLine("usage_limit", report::TotalJson(curve.usage_limit)),
          FieldLine("seconds", curve.seconds), FieldLine("work", curve.work),
          FieldLine("points", report::ListJson(points))));
}

std::string JsonSummary(const Problem& problem, const PlanDiff& diff) {
  return report::AnswerDocument(
      problem.units(), report::DiffFields(problem, diff, /*has_after=*/true));
}

std::string JsonSummary(const Problem& problem, const WhyAnswer& answer) {
  using report::FieldLine;
  std::string summary = JsonSummary(problem, answer.adapted);
  return summary.insert(
      summary.find('\n') + 1,
      absl::StrCat(
          report::DiffFields(problem, answer.diff, answer.adapted.has_plan()),
          FieldLine("unadapted", report::EvaluationJson(answer.unadapted)),
          FieldLine("unrelated_saving",
                    report::TotalJson(answer.unrelated_saving))));
}

}  // namespace shardlens
