// Errors that name a file.

#ifndef SHARDLENS_IO_FILE_ERROR_H_
#define SHARDLENS_IO_FILE_ERROR_H_

#include <string>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"

namespace shardlens::io {

// `error`, its message starting with the input's name; "-" is standard input.
inline absl::Status InFile(const std::string& path, const absl::Status& error) {
  return {error.code(), absl::StrCat(path == "-" ? "standard input" : path,
                                     ": ", error.message())};
}

}  // namespace shardlens::io

#endif  // SHARDLENS_IO_FILE_ERROR_H_
