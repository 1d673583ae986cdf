#include "cli/console.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>

#include "absl/strings/str_cat.h"

namespace shardlens::cli {
namespace {

// On failure, leaves the reason in errno.
bool WriteAll(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(written);
    } else if (errno == EAGAIN) {
      // Some parents hand down non-blocking pipes.
      pollfd writable = {.fd = descriptor, .events = POLLOUT};
      poll(&writable, 1, /*timeout=*/-1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

}  // namespace

absl::Status PrintOutput(std::string_view text) {
  if (WriteAll(STDOUT_FILENO, text)) return absl::OkStatus();
  return absl::ErrnoToStatus(errno, "cannot write to standard output");
}

void PrintNote(std::string_view text) { WriteAll(STDERR_FILENO, text); }

bool Check(std::string_view program, const absl::Status& status) {
  if (status.ok()) return true;
  PrintNote(
      absl::StrCat(std::string(program), ": error: ", status.message(), "\n"));
  return false;
}

}  // namespace shardlens::cli
