#include "cli/program.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <new>
#include <string>
#include <system_error>

#include "absl/strings/str_cat.h"
#include "cli/console.h"
#include "cli/output_paths.h"
#include "cli/parse.h"

namespace shardlens::cli {
namespace {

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

}  // namespace

std::optional<int> ReadCommandLine(const Usage& usage, const Words& words) {
  const absl::StatusOr<Request> request = Parse(usage.arguments, words);
  if (!Check(usage.program, request.status())) {
    PrintNote(UsageLine(usage) + "--help lists the flags.\n");
    return kExitBadInput;
  }
  if (*request != Request::kRun) {
    const std::string text = *request == Request::kHelp
                                 ? HelpText(usage)
                                 : VersionText(usage.program);
    return Check(usage.program, PrintOutput(text)) ? kExitSuccess
                                                   : usage.failure_status;
  }
  if (!Check(usage.program, CheckOutputPaths(usage.arguments))) {
    return kExitBadInput;
  }
  return std::nullopt;
}

int ExitStatus(const absl::Status& outcome) {
  if (outcome.ok()) return kExitSuccess;
  return absl::IsResourceExhausted(outcome) || absl::IsInternal(outcome) ||
                 absl::IsCancelled(outcome)
             ? kExitFailure
             : kExitBadInput;
}

int Main(std::string_view program, int argc, char** argv,
         int (*run)(const Words& words), int failure_status) {
  PrepareStreams();
  try {
    return run({argv + 1, argv + argc});
  } catch (const std::bad_alloc&) {
    // In two parts, so as not to allocate.
    PrintNote(program);
    PrintNote(": error: out of memory\n");
  } catch (const std::system_error& error) {
    Check(program, absl::ResourceExhaustedError(absl::StrCat(
                       "out of memory or threads: ", error.what())));
  }
  return failure_status;
}

}  // namespace shardlens::cli
