// Errors that name a file, and keep the number that the system gave them.

#ifndef SHARDLENS_IO_FILE_ERROR_H_
#define SHARDLENS_IO_FILE_ERROR_H_

#include <optional>
#include <string>

#include "absl/status/status.h"

namespace shardlens::io {

// "`action`: No such file or directory", for a system call that failed.
absl::Status SystemError(int error_number, const std::string& action);
// The `errno` behind a `SystemError`; none for any other status.
std::optional<int> ErrorNumber(const absl::Status& error);

// `text`, starting with the input's name; "-" is standard input.
std::string InFile(const std::string& path, const std::string& text);
absl::Status InFile(const std::string& path, const absl::Status& error);

}  // namespace shardlens::io

#endif  // SHARDLENS_IO_FILE_ERROR_H_
