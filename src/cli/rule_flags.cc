#include "cli/rule_flags.h"

#include <cmath>
#include <utility>

#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "problem/rules.h"

namespace shardlens::cli {
namespace {

Store Choices(std::vector<Choice>& choices) {
  return [&choices](const std::string& text) {
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(text, absl::MaxSplits('=', 1));
    Choice& choice = choices.emplace_back();
    if (!Whole(choice.node)(parts.first).ok() ||
        !Whole(choice.strategy)(parts.second).ok()) {
      return Expected("NODE=STRATEGY, two indices counted from 0", text);
    }
    return absl::OkStatus();
  };
}

absl::Status SetUsageLimit(const std::string& text, Rules& rules) {
  rules.usage_limit_factor.reset();
  if (Size(rules.usage_limit)(text).ok()) return absl::OkStatus();
  rules.usage_limit.reset();
  if (text.ends_with('x') &&
      Number(rules.usage_limit_factor)(text.substr(0, text.size() - 1)).ok() &&
      std::isfinite(*rules.usage_limit_factor)) {
    return absl::OkStatus();
  }
  return Expected("a whole number from 0, or a multiple such as 1.2x", text);
}

}  // namespace

Argument ProblemInput(std::string& path) {
  return Input("PROBLEM", "JSON or gzipped JSON; - is standard input.", path)
      .Required();
}

Argument PlanReportOutput(std::string& path) {
  return Output("--report FILE", "Write an HTML page that explains the plan.",
                path);
}

std::vector<Argument> RuleFlags::Arguments() {
  return {
      {"--pin NODE=STRATEGY", "Require this choice. Repeatable.",
       Choices(rules_.pins)},
      {"--forbid NODE=STRATEGY", "Ban this choice. Repeatable.",
       Choices(rules_.forbids)},
      {"--usage-limit N|Fx",
       "Replace the memory limit by N, or by F times the least possible peak, "
       "as in 1.2x.",
       [this](const std::string& text) { return SetUsageLimit(text, rules_); }},
      {"--strict", "Treat a cost of 10^18 or more as a ban instead of a price.",
       Switch(rules_.strict)},
      {"--overbudget-cost C",
       "Make the limit soft: charge C for each unit by which the peak passes "
       "it.",
       [this](const std::string& text) {
         return Whole(rules_.overbudget_cost.emplace())(text);
       }},
  };
}

absl::StatusOr<Rules> RuleFlags::For(const Problem& problem) const {
  SHARDLENS_RETURN_IF_ERROR(CheckRules(problem, rules_).status());
  return rules_;
}

}  // namespace shardlens::cli
