#include "cli/flags.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"

namespace shardlens::cli {
namespace {

absl::Status Expected(const std::string& what, const std::string& text) {
  return absl::InvalidArgumentError(
      absl::StrCat("expected ", what, ", got \"", text, "\""));
}

template <typename Integer>
absl::Status ParseInteger(const std::string& text, Integer& value, Integer min,
                          Integer max = std::numeric_limits<Integer>::max()) {
  if (absl::SimpleAtoi(text, &value) && value >= min && value <= max) {
    return absl::OkStatus();
  }
  return Expected(absl::StrCat("a whole number from ", min, " to ", max), text);
}

absl::Status AddChoice(const std::string& text, std::vector<Choice>& choices) {
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(text, absl::MaxSplits('=', 1));
  Choice choice;
  if (!ParseInteger(parts.first, choice.node, 0).ok() ||
      !ParseInteger(parts.second, choice.strategy, 0).ok()) {
    return Expected("NODE=STRATEGY, two indices counted from 0", text);
  }
  choices.push_back(choice);
  return absl::OkStatus();
}

absl::Status SetUsageLimit(const std::string& text, Arguments& arguments) {
  Rules& rules = arguments.options.rules;
  rules.usage_limit.reset();
  rules.usage_limit_factor.reset();
  if (int64_t limit = 0; absl::SimpleAtoi(text, &limit) && limit >= 0) {
    rules.usage_limit = limit;
    return absl::OkStatus();
  }
  double factor = 0;
  if (text.ends_with('x') &&
      ParseAmount(text.substr(0, text.size() - 1), factor).ok() &&
      std::isfinite(factor)) {
    rules.usage_limit_factor = factor;
    return absl::OkStatus();
  }
  return Expected("a whole number from 0, or a multiple such as 1.2x", text);
}

absl::Status AddDisabled(const std::string& text, Arguments& arguments) {
  const std::vector<std::string> known(TechniqueNames().begin(),
                                       TechniqueNames().end());
  const std::vector<std::string> names = absl::StrSplit(text, ',');
  for (const std::string& name : names) {
    if (std::ranges::find(known, name) == known.end()) {
      return Expected("one of " + absl::StrJoin(known, ", "), name);
    }
    arguments.options.disable.push_back(name);
  }
  return absl::OkStatus();
}

template <std::optional<std::string> Arguments::*kPath>
absl::Status SetOutput(const std::string& text, Arguments& arguments) {
  if (text.empty() || text == "-") return Expected("a file name", text);
  arguments.*kPath = text;
  return absl::OkStatus();
}

absl::Status TurnOn(bool& setting) {
  setting = true;
  return absl::OkStatus();
}

using enum Flag::Scope;
using Text = const std::string&;

constexpr Flag kFlags[] = {
    {"--threads", "N", kSolverOnly,
     "Search on N threads (default: the cores that the process may use).",
     [](Text text, Arguments& to) {
       return ParseInteger(text, to.options.threads, 1, kMaxThreads);
     }},
    {"--seed", "N", kSolverOnly, "Seed the search (default: 1).",
     [](Text text, Arguments& to) {
       return ParseInteger<uint64_t>(text, to.options.seed, 0);
     }},
    {"--gap", "G", kSolverOnly,
     "Stop once the plan is proven within G of the optimum; 0.01 is 1%.",
     [](Text text, Arguments& to) {
       return ParseAmount(text, to.options.gap);
     }},
    {"--work-limit", "W", kSolverOnly,
     "Stop after W units of counted work, each about a second of one core, "
     "with a repeatable plan. Lifts the default time limit.",
     [](Text text, Arguments& to) {
       return ParseAmount(text, to.options.work_limit.emplace());
     }},
    {"--start", "FILE", kSolverOnly,
     "Begin from a plan or a --json summary, repairing it if need be.",
     [](Text text, Arguments& to) {
       to.plan_path = text;
       return text.empty() ? Expected("a file name", text) : absl::OkStatus();
     }},
    {"--pin", "NODE=STRATEGY", kBoth, "Require this choice. Repeatable.",
     [](Text text, Arguments& to) {
       return AddChoice(text, to.options.rules.pins);
     }},
    {"--forbid", "NODE=STRATEGY", kBoth, "Ban this choice. Repeatable.",
     [](Text text, Arguments& to) {
       return AddChoice(text, to.options.rules.forbids);
     }},
    {"--usage-limit", "N|Fx", kBoth,
     "Replace the memory limit by N, or by F times the least possible peak, "
     "as in 1.2x.",
     SetUsageLimit},
    {"--strict", nullptr, kBoth,
     "Treat a cost of 10^18 or more as a ban instead of a price.",
     [](Text, Arguments& to) { return TurnOn(to.options.rules.strict); }},
    {"--overbudget-cost", "C", kBoth,
     "Make the limit soft: charge C for each unit by which the peak passes it.",
     [](Text text, Arguments& to) {
       return ParseInteger<int64_t>(
           text, to.options.rules.overbudget_cost.emplace(), 0);
     }},
    {"--json", "FILE", kSolverOnly,
     "Write the status, cost, bound, plan and history as JSON.",
     SetOutput<&Arguments::json_path>},
    {"--report", "FILE", kBoth, "Write an HTML page that explains the plan.",
     SetOutput<&Arguments::report_path>},
    {"--export", "FILE", kSolverOnly,
     "Write the problem as a MIP in MPS format, then solve it as usual.",
     SetOutput<&Arguments::export_path>},
    {"--disable", "NAME[,NAME]", kSolverOnly,
     "Switch techniques off, to measure what they add. Repeatable.",
     AddDisabled},
    {"--quiet", nullptr, kSolverOnly,
     "Print no progress or summary. Warnings and errors remain.",
     [](Text, Arguments& to) { return TurnOn(to.quiet); }},
    {"--help", nullptr, kBoth, "Print this text.",
     [](Text, Arguments& to) { return TurnOn(to.help); }},
    {"--version", nullptr, kBoth, "Print the version.",
     [](Text, Arguments& to) { return TurnOn(to.version); }},
};

}  // namespace

std::span<const Flag> Flags() { return kFlags; }

absl::Status ParseAmount(const std::string& text, double& amount) {
  if (absl::SimpleAtod(text, &amount) && amount >= 0) return absl::OkStatus();
  return Expected("a number that is not negative", text);
}

}  // namespace shardlens::cli
