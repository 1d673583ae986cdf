// The only file that includes CLI11, which is slow to compile. CLI11 finds the
// flags and their values, and the rows convert them: CLI11's own conversions
// would read 010 as eight.

#include "cli/parse.h"

#include <algorithm>
#include <string>
#include <utility>

#include "CLI/CLI.hpp"
#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"

namespace shardlens::cli {
namespace {

// The value that CLI11 gives a switch.
constexpr char kBareSwitch[] = "true";

absl::Status TakesNoValue(const std::string& name) {
  return absl::InvalidArgumentError(name + " takes no value");
}

absl::Status NeedsValue(const Argument& flag) {
  return absl::InvalidArgumentError(
      absl::StrCat(flag.name(), " needs a value: ", flag.label));
}

// CLI11 wants the last word first. It would give "--json=" the next word, which
// may be the problem's path, so that flag gets its empty value as a word.
Words ForCli11(const Words& words) {
  Words stack;
  bool flags_ended = false;
  for (const std::string& word : words) {
    flags_ended |= word == "--";
    if (!flags_ended && word.starts_with("--") &&
        word.find('=') == word.size() - 1) {
      stack.insert(stack.end(), {word.substr(0, word.size() - 1), ""});
    } else {
      stack.push_back(word);
    }
  }
  std::ranges::reverse(stack);
  return stack;
}

class Parser {
 public:
  Parser(const std::vector<Argument>& arguments, const Words& words)
      : arguments_(arguments), words_(words) {
    app_.allow_extras();
    app_.set_help_flag();
    AddRequest("-h,--help", Request::kHelp);
    AddRequest("--version", Request::kVersion);
    for (const Argument& argument : arguments) {
      options_.push_back(argument.positional() ? AddPositional(argument)
                                               : AddFlag(argument));
    }
  }

  absl::StatusOr<Request> Run() {
    try {
      app_.parse(ForCli11(words_));
    } catch (const CLI::Success&) {
      SHARDLENS_RETURN_IF_ERROR(CheckLeftovers(/*flags_only=*/true));
      return outcome_;
    } catch (const CLI::ParseError& error) {
      // The last flag lacks its value.
      for (const Argument& flag : arguments_) {
        if (flag.name() == words_.back()) return NeedsValue(flag);
      }
      return absl::InvalidArgumentError(error.what());
    }
    SHARDLENS_RETURN_IF_ERROR(CheckLeftovers(/*flags_only=*/false));
    SHARDLENS_RETURN_IF_ERROR(StorePositionals());
    return Request::kRun;
  }

 private:
  // CLI11's way to stop reading.
  [[noreturn]] void Stop(absl::StatusOr<Request> outcome) {
    outcome_ = std::move(outcome);
    throw CLI::Success();
  }

  void AddRequest(const std::string& names, Request request) {
    const CLI::callback_t stop = [=,
                                  this](const CLI::results_t& values) -> bool {
      if (values.back() != kBareSwitch) Stop(TakesNoValue(names));
      Stop(request);
    };
    app_.add_option(names, stop)->expected(0)->trigger_on_parse();
  }

  CLI::Option* AddFlag(const Argument& flag) {
    const CLI::callback_t store = [this, &flag](const CLI::results_t& values) {
      const absl::Status status = StoreFlag(flag, values.back());
      if (!status.ok()) Stop(status);
      return true;
    };
    return app_.add_option(flag.name(), store)
        ->expected(flag.takes_value() ? 1 : 0)
        ->trigger_on_parse();
  }

  CLI::Option* AddPositional(const Argument& argument) {
    CLI::Option* option =
        app_.add_option(absl::StrCat("positional", options_.size()));
    if (argument.label.ends_with("...")) {
      option->expected(1, -1)->allow_extra_args();
    }
    return option;
  }

  absl::Status StoreFlag(const Argument& flag, const std::string& value) const {
    if (!flag.takes_value() && value != kBareSwitch) {
      return TakesNoValue(flag.name());
    }
    // In "--json --quiet" the file was forgotten; "--json=--quiet" names one.
    if (value.starts_with("--") &&
        std::ranges::count(words_, flag.name() + "=" + value) == 0) {
      return NeedsValue(flag);
    }
    return About(flag.name(), flag.store(value));
  }

  absl::Status CheckLeftovers(bool flags_only) const {
    for (const std::string& word : app_.remaining()) {
      if (word == "--") continue;
      // "-" is a path and "-1" is a number.
      if (word.size() > 1 && word[0] == '-' && !absl::ascii_isdigit(word[1])) {
        return absl::InvalidArgumentError("unknown flag " +
                                          word.substr(0, word.find('=')));
      }
      if (!flags_only) {
        return absl::InvalidArgumentError("unexpected argument " + word);
      }
    }
    return absl::OkStatus();
  }

  absl::Status StorePositionals() const {
    for (size_t i = 0; i < arguments_.size(); ++i) {
      const Argument& argument = arguments_[i];
      if (argument.required && options_[i]->count() == 0) {
        return absl::InvalidArgumentError("missing " + argument.label);
      }
      if (!argument.positional()) continue;
      for (const std::string& word : options_[i]->results()) {
        SHARDLENS_RETURN_IF_ERROR(About(argument.name(), argument.store(word)));
      }
    }
    return absl::OkStatus();
  }

  const std::vector<Argument>& arguments_;
  const Words& words_;
  CLI::App app_;
  // One for each of `arguments_`.
  std::vector<CLI::Option*> options_;
  absl::StatusOr<Request> outcome_ = Request::kRun;
};

absl::Status CheckStandardInput(const std::vector<Argument>& arguments) {
  const Argument* reader = nullptr;
  for (const Argument& input : arguments) {
    if (input.file != Argument::File::kInput) continue;
    for (const std::string& path : input.paths()) {
      if (path != kStandardInput) continue;
      if (reader != nullptr) {
        return absl::InvalidArgumentError(
            absl::StrCat(reader->noun(), " and ", input.noun(),
                         " cannot both come from standard input"));
      }
      reader = &input;
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<Request> Parse(const std::vector<Argument>& arguments,
                              const Words& words) {
  absl::StatusOr<Request> request = Parser(arguments, words).Run();
  if (request.ok() && *request == Request::kRun) {
    SHARDLENS_RETURN_IF_ERROR(CheckStandardInput(arguments));
  }
  return request;
}

}  // namespace shardlens::cli
