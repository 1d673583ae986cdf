#include "cli/search_flags.h"

#include <limits>
#include <memory>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "solver/options/option_table.h"

namespace shardlens::cli {

std::vector<Argument> SearchFlags(Options& options) {
  const auto timed = std::make_shared<bool>(false);
  std::vector<Argument> flags;
  for (const solver::OptionRow& row : solver::OptionTable()) {
    const std::string name = absl::StrReplaceAll(row.name, {{"_", "-"}});
    flags.push_back(
        {absl::StrCat("--", name, " ", row.value_name), solver::HelpFor(row),
         [&options, &row, name, timed](const std::string& text) {
           *timed |= name == "time-limit";
           if (name == "work-limit" && !*timed) {
             options.time_limit = std::numeric_limits<double>::infinity();
           }
           return solver::SetOption(row, text, options);
         }});
  }
  return flags;
}

std::vector<Argument> SecondsAndSearchFlags(Options& options) {
  std::vector<Argument> arguments = SearchFlags(options);
  // The table begins with the time limit.
  arguments.push_back({"SECONDS",
                       "The time for the whole process (default: 60).",
                       arguments.front().store});
  return arguments;
}

}  // namespace shardlens::cli
