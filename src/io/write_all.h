// The one loop that writes to a file descriptor.

#ifndef SHARDLENS_IO_WRITE_ALL_H_
#define SHARDLENS_IO_WRITE_ALL_H_

#include <string_view>

namespace shardlens::io {

// Waits while a non-blocking pipe is full. On failure, `errno` says why.
bool WriteAll(int descriptor, std::string_view bytes);

}  // namespace shardlens::io

#endif  // SHARDLENS_IO_WRITE_ALL_H_
