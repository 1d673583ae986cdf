#include "cli/argument.h"

#include <limits>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "base/status_macros.h"
#include "shardlens/quantity.h"

namespace shardlens::cli {
namespace {

Argument FileArgument(std::string label, std::string help, Argument::File file,
                      std::string& path) {
  return {.label = std::move(label),
          .help = std::move(help),
          .store =
              [&path, file](const std::string& text) {
                path = text;
                const bool is_stream =
                    file == Argument::File::kOutput && text == kStandardInput;
                return text.empty() || is_stream ? Expected("a file name", text)
                                                 : absl::OkStatus();
              },
          .file = file,
          .paths = [&path] { return path.empty() ? Words() : Words{path}; }};
}

template <typename Integer>
absl::Status ParseWhole(const std::string& text, Integer least,
                        Integer& number) {
  constexpr Integer kMost = std::numeric_limits<Integer>::max();
  // In a unit that nothing converts to, so that "8GiB" is no count.
  const absl::StatusOr<int64_t> read = ParseQuantity(text, "items");
  if (!read.ok() || *read < least || *read > kMost) {
    return Expected(absl::StrCat("a whole number from ", least, " to ", kMost),
                    text);
  }
  number = static_cast<Integer>(*read);
  return absl::OkStatus();
}

}  // namespace

std::string Argument::noun() const {
  if (!positional()) return absl::StrCat("the ", name(), " file");
  return "the " + absl::StrReplaceAll(absl::AsciiStrToLower(label),
                                      {{"_", " "}, {"...", ""}});
}

Argument Argument::Required() && {
  required = true;
  return std::move(*this);
}

Argument Argument::MayReplace(std::string input) && {
  may_replace = std::move(input);
  return std::move(*this);
}

Argument Input(std::string label, std::string help, std::string& path) {
  Argument input = FileArgument(std::move(label), std::move(help),
                                Argument::File::kInput, path);
  // Whoever reads the file reports an empty name, with its own exit status.
  if (input.positional()) input.store = Text(path);
  return input;
}

Argument Input(std::string label, std::string help,
               std::vector<std::string>& paths) {
  return {.label = std::move(label),
          .help = std::move(help),
          .store =
              [&paths](const std::string& text) {
                paths.push_back(text);
                return absl::OkStatus();
              },
          .file = Argument::File::kInput,
          .paths = [&paths] { return paths; }};
}

Argument Output(std::string label, std::string help, std::string& path) {
  return FileArgument(std::move(label), std::move(help),
                      Argument::File::kOutput, path);
}

Argument JsonOutput(std::string& path) {
  return Output("--json FILE", "Write the result as JSON.", path);
}

Argument ReportOutput(std::string& path) {
  return Output("--report FILE", "Write an HTML page that explains the result.",
                path);
}

Store Switch(bool& on) {
  return [&on](const std::string&) {
    on = true;
    return absl::OkStatus();
  };
}

Store Text(std::string& text) {
  return [&text](const std::string& given) {
    text = given;
    return absl::OkStatus();
  };
}

Store Number(double& number) {
  return [&number](const std::string& text) {
    if (absl::SimpleAtod(text, &number) && number >= 0) return absl::OkStatus();
    return Expected("a number that is not negative", text);
  };
}

Store Number(std::optional<double>& number) {
  return [&number](const std::string& text) {
    return Number(number.emplace())(text);
  };
}

Store Whole(int& number, int least) {
  return [&number, least](const std::string& text) {
    return ParseWhole(text, least, number);
  };
}

Store Whole(int64_t& number, int64_t least) {
  return [&number, least](const std::string& text) {
    return ParseWhole(text, least, number);
  };
}

Store Wholes(std::vector<int>& numbers, int least) {
  return EachOf([&numbers, least](const std::string& text) {
    return ParseWhole(text, least, numbers.emplace_back());
  });
}

Store Size(std::optional<int64_t>& size) {
  return [&size](const std::string& text) {
    const absl::StatusOr<int64_t> read = ParseQuantity(text);
    if (!read.ok() || *read < 0)
      return Expected("a size such as 72GiB, 80GB or 80e9", text);
    size = *read;
    return absl::OkStatus();
  };
}

Store EachOf(Store store) {
  return [store = std::move(store)](const std::string& text) {
    for (const absl::string_view value : absl::StrSplit(text, ',')) {
      SHARDLENS_RETURN_IF_ERROR(store(std::string(value)));
    }
    return absl::OkStatus();
  };
}

absl::Status Expected(const std::string& what, const std::string& text) {
  return absl::InvalidArgumentError(
      absl::StrCat("expected ", what, ", got \"", text, "\""));
}

absl::Status About(const std::string& subject, const absl::Status& status) {
  if (status.ok()) return status;
  return {status.code(), absl::StrCat(subject, ": ", status.message())};
}

std::vector<Argument> operator+(std::vector<Argument> arguments,
                                const std::vector<Argument>& more) {
  arguments.insert(arguments.end(), more.begin(), more.end());
  return arguments;
}

}  // namespace shardlens::cli
