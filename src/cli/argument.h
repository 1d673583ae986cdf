// The arguments of a program, as rows. Parsing, the help text and the checks
// of output files all come from them.

#ifndef SHARDLENS_CLI_ARGUMENT_H_
#define SHARDLENS_CLI_ARGUMENT_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace shardlens::cli {

// A command line, without the program's own name.
using Words = std::vector<std::string>;

// The path that stands for standard input.
inline constexpr char kStandardInput[] = "-";

// Keeps one value, or says what was expected instead. It is called once for
// each use of a flag, in the order of the command line.
using Store = std::function<absl::Status(const std::string& text)>;

struct Argument {
  enum class File { kNo, kInput, kOutput };

  // "--mesh AxB" takes a value and "--strict" takes none. "GRAPH" is
  // positional, and "LOG..." takes all the positional words that remain.
  std::string label;
  std::string help;
  Store store;
  bool required = false;
  File file = File::kNo;
  // For a file: the paths stored so far.
  std::function<std::vector<std::string>()> paths;
  // For an output: the name of the one input that it may overwrite.
  std::string may_replace;

  // "--mesh", "GRAPH" or "LOG...".
  std::string name() const { return label.substr(0, label.find(' ')); }
  bool positional() const { return !label.starts_with('-'); }
  bool takes_value() const { return label.find(' ') != std::string::npos; }
  // For a file: "the graph" or "the --json file".
  std::string noun() const;

  Argument Required() &&;
  Argument MayReplace(std::string input) &&;
};

// Files. A path stays empty unless it is given, and an input may be "-". No
// output may replace an input or another output, and each is tried before the
// work starts.
Argument Input(std::string label, std::string help, std::string& path);
Argument Input(std::string label, std::string help,
               std::vector<std::string>& paths);
Argument Output(std::string label, std::string help, std::string& path);
Argument JsonOutput(std::string& path);    // --json FILE
Argument ReportOutput(std::string& path);  // --report FILE

// Stores for the usual kinds of value. Numbers are never negative, and whole
// ones may be written as in a file: 1e6.
Store Switch(bool& on);
Store Text(std::string& text);
Store Number(double& number);
Store Number(std::optional<double>& number);
Store Whole(int& number, int least = 0);
Store Whole(int64_t& number, int64_t least = 0);
// "8,16,32". Repeated flags add up.
Store Wholes(std::vector<int>& numbers, int least = 0);
// "72GiB", "80GB" or "80e9".
Store Size(std::optional<int64_t>& size);
// Calls `store` for each of the values between commas.
Store EachOf(Store store);

// For a `Store` of one's own: `expected WHAT, got "TEXT"`.
absl::Status Expected(const std::string& what, const std::string& text);

// Puts "SUBJECT: " before the message of an error.
absl::Status About(const std::string& subject, const absl::Status& status);

// Adds `more` to the end of `arguments`.
std::vector<Argument> operator+(std::vector<Argument> arguments,
                                const std::vector<Argument>& more);

}  // namespace shardlens::cli

#endif  // SHARDLENS_CLI_ARGUMENT_H_
