#include "solver/options/option_table.h"

#include <algorithm>
#include <cmath>
#include <type_traits>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"

namespace shardlens::solver {
namespace {

constexpr OptionRow kOptionRows[] = {
    {"time_limit", "SECONDS", &Options::time_limit,
     "Stop after this many seconds."},
    {"threads", "N", &Options::threads,
     "Search on N threads (default: the cores that the process may use).",
     /*least=*/1, /*most=*/kMaxThreads},
    {"seed", "N", &Options::seed, "Seed the search (default: 1)."},
    {"gap", "G", &Options::gap,
     "Stop once the plan is proven within G of the optimum; 0.01 is 1%."},
    {"stall", "SECONDS", &Options::stall,
     "Stop once the cost has not improved for this long."},
    {"work_limit", "W", &Options::work_limit,
     "Stop after W units of counted work, each about a second of one core, "
     "with a repeatable plan. Lifts the default time limit."},
    {"disable", "NAME[,NAME]", &Options::disable,
     "Switch techniques off, to measure what they add."},
};

using NameList = std::vector<std::string>;

NameList KnownTechniques() {
  return {TechniqueNames().begin(), TechniqueNames().end()};
}

// Each kind of field has a `Wanted`, a `Fault` and a `ReadValue`.

template <typename Number>
std::string Wanted(const OptionRow& row, const Number& /*value*/) {
  const char* kind = std::is_integral_v<Number> ? "a whole number" : "a number";
  return std::isinf(row.most)
             ? absl::StrCat(kind, " of ", row.least, " or more")
             : absl::StrCat(kind, " from ", row.least, " to ", row.most);
}

std::string Wanted(const OptionRow& /*row*/, const NameList& /*names*/) {
  return "one of " + absl::StrJoin(KnownTechniques(), ", ");
}

// What is out of range, if anything.
template <typename Number>
std::optional<std::string> Fault(const OptionRow& row, Number value) {
  const auto number = static_cast<double>(value);
  if (number >= row.least && number <= row.most) return std::nullopt;
  return absl::StrCat(value);
}

std::optional<std::string> Fault(const OptionRow& row,
                                 std::optional<double> value) {
  return value ? Fault(row, *value) : std::nullopt;
}

std::optional<std::string> Fault(const OptionRow& /*row*/,
                                 const NameList& names) {
  const NameList known = KnownTechniques();
  for (const std::string& name : names) {
    if (std::ranges::count(known, name) == 0) return name;
  }
  return std::nullopt;
}

template <typename Integer>
bool ReadValue(const std::string& text, Integer& value) {
  return absl::SimpleAtoi(text, &value);
}

bool ReadValue(const std::string& text, double& value) {
  return absl::SimpleAtod(text, &value);
}

bool ReadValue(const std::string& text, std::optional<double>& value) {
  return ReadValue(text, value.emplace());
}

bool ReadValue(const std::string& text, NameList& names) {
  const NameList more = absl::StrSplit(text, ',');
  names.insert(names.end(), more.begin(), more.end());
  return true;
}

}  // namespace

std::span<const OptionRow> OptionTable() { return kOptionRows; }

std::string HelpFor(const OptionRow& row) {
  if (!std::holds_alternative<NameList Options::*>(row.field)) return row.help;
  return absl::StrCat(row.help, " Each is ", Wanted(row, NameList()), ".");
}

absl::Status SetOption(const OptionRow& row, std::string_view text,
                       Options& options) {
  return std::visit(
      [&, given = std::string(text)](auto field) {
        auto& value = options.*field;
        const std::optional<std::string> fault =
            ReadValue(given, value) ? Fault(row, value) : given;
        if (!fault) return absl::OkStatus();
        return absl::InvalidArgumentError(absl::StrCat(
            "expected ", Wanted(row, value), ", got \"", *fault, "\""));
      },
      row.field);
}

absl::Status CheckOptionRanges(const Options& options) {
  const Options defaults;
  for (const OptionRow& row : kOptionRows) {
    const auto check = [&](auto field) {
      const auto& value = options.*field;
      const std::optional<std::string> fault = Fault(row, value);
      if (!fault || value == defaults.*field) return absl::OkStatus();
      return absl::InvalidArgumentError(
          absl::StrCat(absl::StrReplaceAll(row.name, {{"_", " "}}), " is ",
                       *fault, "; expected ", Wanted(row, value)));
    };
    SHARDLENS_RETURN_IF_ERROR(std::visit(check, row.field));
  }
  return absl::OkStatus();
}

}  // namespace shardlens::solver
