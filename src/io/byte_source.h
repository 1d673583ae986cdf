// Streams of bytes from files and memory.

#ifndef SHARDLENS_IO_BYTE_SOURCE_H_
#define SHARDLENS_IO_BYTE_SOURCE_H_

#include <cstddef>
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace shardlens::io {

class ByteSource {
 public:
  ByteSource() = default;
  ByteSource(const ByteSource&) = delete;
  ByteSource& operator=(const ByteSource&) = delete;
  virtual ~ByteSource() = default;

  // Fills a prefix of `out`, which is not empty, and returns its length: 0 at
  // the end, and only there. Errors do not name the file.
  virtual absl::StatusOr<size_t> Read(std::span<char> out) = 0;
};

// "-" is standard input. A stop request makes `Read` give `Cancelled`, even
// while it waits on a pipe or a terminal.
absl::StatusOr<std::unique_ptr<ByteSource>> OpenFile(
    const std::string& path, const std::stop_token& stop_token);

// `bytes` must outlive the source.
std::unique_ptr<ByteSource> OpenMemory(std::string_view bytes);

}  // namespace shardlens::io

#endif  // SHARDLENS_IO_BYTE_SOURCE_H_
