// The report's frame, and the order of its sections.

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "problem/rules.h"
#include "report/html_sections.h"
#include "report/html_style.h"
#include "report/html_text.h"
#include "shardlens/evaluate.h"
#include "shardlens/report.h"

namespace shardlens {
namespace html {
namespace {

// The policy lets the browser itself refuse scripts and every request.
constexpr char kPage[] = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%1$s - shardlens report</title>
<style>%2$s</style>
</head>
<body>
<h1>%1$s</h1>
<p class="soft">%3$s</p>
%4$s
</body>
</html>
)";

// The size of the problem, and the rules in force.
std::string Subtitle(const Subject& subject) {
  const Rules& rules = subject.rules;
  std::string text = absl::StrCat("shardlens report &middot; ",
                                  Count(subject.problem.node_count(), "node"));
  const auto add = [&](const std::string& part) {
    absl::StrAppend(&text, " &middot; ", part);
  };
  add(Count(subject.problem.edge_count(), "edge"));
  if (!rules.pins.empty()) add(Count(rules.pins.size(), "pin"));
  if (!rules.forbids.empty()) add(Count(rules.forbids.size(), "banned choice"));
  if (rules.strict) add("forbidden costs are bans");
  if (rules.overbudget_cost) {
    add(absl::StrCat("soft limit, at ",
                     subject.CostText(*rules.overbudget_cost), " a unit"));
  }
  return text;
}

absl::StatusOr<std::string> Page(const Problem& problem, const Rules& rules,
                                 const Plan& plan, const Result* result,
                                 double cost_unit) {
  const absl::StatusOr<std::optional<Total>> limit = CheckRules(problem, rules);
  if (!limit.ok()) return limit.status();
  Subject subject{.problem = problem,
                  .rules = rules,
                  .plan = plan,
                  .result = result,
                  .evaluation = absl::NotFoundError("no plan"),
                  .usage_limit = *limit,
                  .cost_unit = cost_unit};
  if (result == nullptr || result->has_plan()) {
    subject.evaluation = Evaluate(problem, plan, rules);
  }
  const std::string title =
      problem.name().empty() ? "Unnamed problem" : Escape(problem.name());
  return absl::StrFormat(
      kPage, title, kStyleSheet, Subtitle(subject),
      absl::StrCat(VerdictSection(subject), MemorySection(subject),
                   RunSection(subject), CostSection(subject),
                   PeakSection(subject), PriceSection(subject)));
}

}  // namespace
}  // namespace html

absl::StatusOr<std::string> HtmlReport(const Problem& problem,
                                       const Rules& rules, const Result& result,
                                       double cost_unit) {
  return html::Page(problem, rules, result.plan, &result, cost_unit);
}

absl::StatusOr<std::string> HtmlReport(const Problem& problem,
                                       const Rules& rules, const Plan& plan,
                                       double cost_unit) {
  return html::Page(problem, rules, plan, nullptr, cost_unit);
}

}  // namespace shardlens
