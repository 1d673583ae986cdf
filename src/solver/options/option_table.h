// The search's options, each declared once. The flags, their help, the range
// checks and Python's keywords all come from these rows, so a new option is a
// field of `Options` and a row in option_table.cc.

#ifndef SHARDLENS_SOLVER_OPTIONS_OPTION_TABLE_H_
#define SHARDLENS_SOLVER_OPTIONS_OPTION_TABLE_H_

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/status/status.h"
#include "shardlens/solve.h"

namespace shardlens::solver {

struct OptionRow {
  // Python's keyword. The flag has dashes for its underscores.
  const char* name;
  // What the help text calls the value.
  const char* value_name;
  // A list holds names from `TechniqueNames()`.
  std::variant<double Options::*, std::optional<double> Options::*,
               int Options::*, uint64_t Options::*,
               std::vector<std::string> Options::*>
      field;
  const char* help;
  // A number's range. Its default may lie outside, to mean "not given".
  double least = 0;
  double most = std::numeric_limits<double>::infinity();
};

// In the order of the help text.
std::span<const OptionRow> OptionTable();

// The help text, with the names that a list accepts.
std::string HelpFor(const OptionRow& row);

// Sets an option from text, such as "inf" or "010" (ten). A list grows by the
// names between the commas. The error does not name the option: its flag and
// its keyword differ.
absl::Status SetOption(const OptionRow& row, std::string_view text,
                       Options& options);

// Fails, naming the option, if one is out of its range or an unknown name.
absl::Status CheckOptionRanges(const Options& options);

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_OPTIONS_OPTION_TABLE_H_
