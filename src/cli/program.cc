#include "cli/program.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <new>
#include <string>
#include <system_error>
#include <vector>

#include "absl/strings/str_cat.h"
#include "cli/console.h"
#include "cli/help.h"
#include "cli/output_paths.h"

namespace shardlens::cli {
namespace {

// The evaluator's status 1 is a verdict on the plan, so its own failures use 2.
int FailureStatus(Program program) {
  return program == Program::kSolver ? kExitFailure : kExitBadInput;
}

// Makes every failed write an error that can be reported.
void PrepareStreams() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  // A closed stream's number would go to the next file opened. Its stand-in is
  // read-only, so writes still fail.
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
}

int ParseAndRun(Program program, const std::vector<std::string>& words,
                int (*run)(const Arguments& arguments)) {
  const absl::StatusOr<Arguments> arguments = ParseArguments(program, words);
  if (!Check(program, arguments.status())) {
    PrintNote(UsageLine(program) + "--help lists the flags.\n");
    return kExitBadInput;
  }
  if (arguments->help || arguments->version) {
    const std::string text =
        arguments->help ? HelpText(program) : VersionText(program);
    return Check(program, PrintOutput(text)) ? kExitSuccess
                                             : FailureStatus(program);
  }
  if (!Check(program, CheckOutputPaths(*arguments))) return kExitBadInput;
  return run(*arguments);
}

}  // namespace

int Main(Program program, int argc, char** argv,
         int (*run)(const Arguments& arguments)) {
  PrepareStreams();
  try {
    return ParseAndRun(program, {argv + 1, argv + argc}, run);
  } catch (const std::bad_alloc&) {
    // In two parts, so as not to allocate.
    PrintNote(ProgramName(program));
    PrintNote(": error: out of memory\n");
  } catch (const std::system_error& error) {
    Check(program, absl::ResourceExhaustedError(absl::StrCat(
                       "out of memory or threads: ", error.what())));
  }
  return FailureStatus(program);
}

}  // namespace shardlens::cli
