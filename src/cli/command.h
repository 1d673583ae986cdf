// A subcommand of the program `shardlens`. Each is one file in commands/:
//
//   class CountCommand : public Command {
//    public:
//     std::vector<Argument> Arguments() override {
//       return {Input("PROBLEM", "The problem file.", path_).Required(),
//               JsonOutput(json_)};
//     }
//     absl::Status Run(Session& session) override { ... }
//
//    private:
//     std::string path_, json_;
//   };
//   const Registered<CountCommand> kCount({.name = "count",
//                                          .summary = "Count the nodes.",
//                                          .example = "problem.json"});

#ifndef SHARDLENS_CLI_COMMAND_H_
#define SHARDLENS_CLI_COMMAND_H_

#include <memory>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "cli/argument.h"
#include "cli/session.h"

namespace shardlens::cli {

class Command {
 public:
  virtual ~Command() = default;

  // In the order of the help text. The rows store into this object. Every
  // command also gets --quiet, --help and --version.
  virtual std::vector<Argument> Arguments() = 0;

  // Called once the arguments are stored and the outputs are known to be
  // writable. An error is printed, and `ExitStatus` turns it into the
  // program's.
  virtual absl::Status Run(Session& session) = 0;
};

struct CommandInfo {
  std::string_view name;
  // One sentence, for the list of commands.
  std::string_view summary;
  // What follows "shardlens NAME" in a typical use.
  std::string_view example;
  // More sentences for the command's own help, if it needs them.
  std::string_view details;
};

using CommandFactory = std::unique_ptr<Command> (*)();

void Register(const CommandInfo& info, CommandFactory make);

// A constant of this type adds `C` to the program.
template <typename C>
struct Registered {
  explicit Registered(const CommandInfo& info) {
    Register(info, []() -> std::unique_ptr<Command> {
      return std::make_unique<C>();
    });
  }
};

}  // namespace shardlens::cli

#endif  // SHARDLENS_CLI_COMMAND_H_
