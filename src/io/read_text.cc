#include "io/read_text.h"

#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "io/byte_source.h"
#include "io/file_error.h"
#include "io/limits.h"
#include "io/text_source.h"

namespace shardlens::io {
namespace {

constexpr size_t kTextChunkBytes = size_t{1} << 16;

absl::StatusOr<std::string> ReadAll(std::unique_ptr<ByteSource> bytes,
                                    int64_t max_bytes) {
  try {
    const auto source = DecodeText(std::move(bytes));
    if (!source.ok()) return source.status();
    std::string text;
    std::vector<char> chunk(kTextChunkBytes);
    while (std::ssize(text) <= max_bytes) {
      const absl::StatusOr<size_t> count = (*source)->Read(chunk);
      if (!count.ok()) return count.status();
      if (*count == 0) return text;
      text.append(chunk.data(), *count);
    }
  } catch (const std::bad_alloc&) {
    return absl::ResourceExhaustedError("out of memory while reading");
  }
  return absl::InvalidArgumentError(
      absl::StrCat("the text is longer than the limit of ",
                   static_cast<double>(max_bytes) / kMebibyte, " MiB"));
}

}  // namespace

absl::StatusOr<std::string> ReadText(const std::string& path, int64_t max_bytes,
                                     const std::stop_token& stop_token) {
  auto bytes = OpenFile(path, stop_token);
  if (!bytes.ok()) return InFile(path, bytes.status());
  absl::StatusOr<std::string> text = ReadAll(*std::move(bytes), max_bytes);
  if (!text.ok()) return InFile(path, text.status());
  return text;
}

absl::StatusOr<std::string> DecodeBytes(std::string_view bytes,
                                        int64_t max_bytes) {
  return ReadAll(OpenMemory(bytes), max_bytes);
}

}  // namespace shardlens::io
