#include "io/file_error.h"

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/cord.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"

namespace shardlens::io {
namespace {

constexpr const char* kErrnoPayload = "shardlens/errno";

}  // namespace

absl::Status SystemError(int error_number, const std::string& action) {
  absl::Status error = absl::ErrnoToStatus(error_number, action);
  error.SetPayload(kErrnoPayload, absl::Cord(absl::StrCat(error_number)));
  return error;
}

std::optional<int> ErrorNumber(const absl::Status& error) {
  const auto payload = error.GetPayload(kErrnoPayload);
  int number = 0;
  if (!payload || !absl::SimpleAtoi(std::string(*payload), &number)) {
    return std::nullopt;
  }
  return number;
}

std::string InFile(const std::string& path, const std::string& text) {
  return absl::StrCat(path == "-" ? "standard input" : path, ": ", text);
}

absl::Status InFile(const std::string& path, const absl::Status& error) {
  absl::Status named(error.code(), InFile(path, std::string(error.message())));
  if (const auto payload = error.GetPayload(kErrnoPayload)) {
    named.SetPayload(kErrnoPayload, *payload);
  }
  return named;
}

}  // namespace shardlens::io
