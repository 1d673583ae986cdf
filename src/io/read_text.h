// The whole of a user's file as UTF-8, however it was saved (text_source.h).

#ifndef SHARDLENS_IO_READ_TEXT_H_
#define SHARDLENS_IO_READ_TEXT_H_

#include <cstdint>
#include <stop_token>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"

namespace shardlens::io {

// Fails once the text passes `max_bytes`. "-" is standard input. Errors name
// the file.
absl::StatusOr<std::string> ReadText(const std::string& path, int64_t max_bytes,
                                     const std::stop_token& stop_token = {});
// The same, for the bytes of such a file.
absl::StatusOr<std::string> DecodeBytes(std::string_view bytes,
                                        int64_t max_bytes);

}  // namespace shardlens::io

#endif  // SHARDLENS_IO_READ_TEXT_H_
