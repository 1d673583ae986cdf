#include "cli/command.h"

#include <map>
#include <optional>
#include <string>

#include "absl/strings/str_cat.h"
#include "cli/console.h"
#include "cli/mains.h"
#include "cli/program.h"
#include "cli/usage.h"

namespace shardlens::cli {
namespace {

constexpr char kProgram[] = "shardlens";
constexpr char kCommandExitStatus[] =
    "Exit status: 0 if an answer was printed and every file was written, 2 for "
    "bad input or usage, 1 for any other failure.";

struct KnownCommand {
  CommandInfo info;
  CommandFactory make;
};

std::map<std::string, KnownCommand>& KnownCommands() {
  static std::map<std::string, KnownCommand> commands;
  return commands;
}

std::string Overview() {
  std::string text = "Usage: shardlens COMMAND [arguments]\n\n";
  for (const auto& [name, command] : KnownCommands()) {
    text += HelpEntry(name, std::string(command.info.summary));
  }
  return text +
         "\n`shardlens COMMAND --help` describes one, with an example. To "
         "solve a problem\nfile, use iopddl.\n";
}

int Answer(const std::string& text) {
  return Check(kProgram, PrintOutput(text)) ? kExitSuccess : kExitFailure;
}

int Refuse(const std::string& reason) {
  Check(kProgram, absl::InvalidArgumentError(reason));
  PrintNote(Overview());
  return kExitBadInput;
}

int RunKnown(const KnownCommand& known, const Words& words) {
  const std::unique_ptr<Command> command = known.make();
  bool quiet = false;
  const Usage usage = {
      .program = absl::StrCat(kProgram, " ", std::string(known.info.name)),
      .introduction = absl::StrCat(std::string(known.info.summary), " ",
                                   std::string(known.info.details)),
      .arguments = command->Arguments() +
                   std::vector<Argument>{
                       {"--quiet", "Print no progress.", Switch(quiet)}},
      .example = std::string(known.info.example),
      .closing = {kCommandExitStatus}};
  if (const std::optional<int> status = ReadCommandLine(usage, words)) {
    return *status;
  }
  Session session(usage.program, quiet);
  return session.Finish(command->Run(session));
}

int RunCommand(const Words& words) {
  if (words.empty()) return Refuse("missing COMMAND");
  const std::string& first = words.front();
  if (first == "--version") return Answer(VersionText(kProgram));
  if (first == "help" && words.size() > 1) {
    return RunCommand({words[1], "--help"});
  }
  if (first == "--help" || first == "-h" || first == "help") {
    return Answer(Overview());
  }
  const auto found = KnownCommands().find(first);
  if (found == KnownCommands().end()) return Refuse("unknown command " + first);
  return RunKnown(found->second, {words.begin() + 1, words.end()});
}

}  // namespace

void Register(const CommandInfo& info, CommandFactory make) {
  KnownCommands()[std::string(info.name)] = {info, make};
}

int CommandMain(int argc, char** argv) {
  return Main(kProgram, argc, argv, RunCommand);
}

}  // namespace shardlens::cli
