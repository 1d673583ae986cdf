#include "cli/arguments.h"

#include <limits>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "cli/flags.h"

namespace shardlens::cli {
namespace {

absl::Status Prefixed(const std::string& subject, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(subject, ": ", status.message())};
}

// "-" is a path and "-1" is a number, if a bad one.
bool LooksLikeFlag(const std::string& word) {
  return word.size() > 1 && word[0] == '-' && !absl::ascii_isdigit(word[1]);
}

absl::StatusOr<const Flag*> FindFlag(Program program, const std::string& name) {
  for (const Flag& flag : Flags()) {
    if (flag.name != (name == "-h" ? "--help" : name)) continue;
    if (flag.AppliesTo(program)) return &flag;
    return absl::InvalidArgumentError(name + " is a flag of iopddl only");
  }
  return absl::InvalidArgumentError("unknown flag " + name);
}

// Applies the flag at the front of `words`, and removes it and its value.
absl::Status ConsumeFlag(Program program, std::span<const std::string>& words,
                         Arguments& arguments) {
  const std::string& word = words.front();
  words = words.subspan(1);
  const size_t equals = word.find('=');
  const std::string name = word.substr(0, equals);
  const absl::StatusOr<const Flag*> found = FindFlag(program, name);
  if (!found.ok()) return found.status();
  const Flag& flag = **found;

  std::string value;
  if (equals != std::string::npos) {
    if (flag.value_name == nullptr) {
      return absl::InvalidArgumentError(name + " takes no value");
    }
    value = word.substr(equals + 1);
  } else if (flag.value_name != nullptr) {
    if (words.empty() || words.front().starts_with("--")) {
      return absl::InvalidArgumentError(
          absl::StrCat(name, " needs a value: ", name, " ", flag.value_name));
    }
    value = words.front();
    words = words.subspan(1);
  }
  return Prefixed(name, flag.apply(value, arguments));
}

absl::Status ApplyPositionals(Program program,
                              const std::vector<std::string>& positionals,
                              Arguments& arguments) {
  if (positionals.empty()) return absl::InvalidArgumentError("missing PROBLEM");
  if (positionals.size() > 2) {
    return absl::InvalidArgumentError("unexpected argument " + positionals[2]);
  }
  arguments.problem_path = positionals[0];
  const bool has_second = positionals.size() == 2;
  if (program == Program::kEvaluator) {
    arguments.plan_path = has_second ? positionals[1] : kStandardInput;
  } else if (has_second) {
    return Prefixed("SECONDS",
                    ParseAmount(positionals[1], arguments.options.time_limit));
  } else if (arguments.options.work_limit) {
    arguments.options.time_limit = std::numeric_limits<double>::infinity();
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Arguments> ParseArguments(Program program,
                                         std::span<const std::string> words) {
  Arguments arguments;
  std::vector<std::string> positionals;
  while (!words.empty()) {
    if (words.front() == "--") {
      positionals.insert(positionals.end(), words.begin() + 1, words.end());
      break;
    }
    if (!LooksLikeFlag(words.front())) {
      positionals.push_back(words.front());
      words = words.subspan(1);
    } else {
      SHARDLENS_RETURN_IF_ERROR(ConsumeFlag(program, words, arguments));
    }
    if (arguments.help || arguments.version) return arguments;
  }
  SHARDLENS_RETURN_IF_ERROR(ApplyPositionals(program, positionals, arguments));
  if (arguments.problem_path == kStandardInput &&
      arguments.plan_path == kStandardInput) {
    return absl::InvalidArgumentError(
        "the problem and the plan cannot both come from standard input");
  }
  return arguments;
}

std::string ProgramName(Program program) {
  return program == Program::kSolver ? "iopddl" : "eval";
}

}  // namespace shardlens::cli
