#include "io/write_all.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <string_view>

namespace shardlens::io {

bool WriteAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written >= 0) {
      bytes.remove_prefix(written);
    } else if (errno == EAGAIN) {
      pollfd request = {.fd = descriptor, .events = POLLOUT, .revents = 0};
      poll(&request, 1, /*timeout=*/-1);
    } else if (errno != EINTR) {
      return false;
    }
  }
  return true;
}

}  // namespace shardlens::io
