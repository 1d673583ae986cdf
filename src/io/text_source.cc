#include "io/text_source.h"

#include <array>
#include <bit>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "io/byte_source.h"
#include "io/gzip.h"
#include "io/utf16.h"

namespace shardlens::io {
namespace {

using std::string_view_literals::operator""sv;

constexpr size_t kHeadBytes = 6;
constexpr std::string_view kGzipMagic = "\x1f\x8b";
constexpr std::string_view kUtf8Mark = "\xef\xbb\xbf";

struct ForeignFormat {
  std::string_view magic;
  const char* name;
};

constexpr std::array<ForeignFormat, 10> kForeignFormats = {{
    {"PK\x03\x04", "a zip archive"},
    {"\xfd\x37zXZ", "compressed with xz"},
    {"\x28\xb5\x2f\xfd", "compressed with zstd"},
    {"BZh9", "compressed with bzip2"},
    {kGzipMagic, "gzipped twice"},
    {"\xff\xfe\0\0"sv, "UTF-32 text"},
    {"\0\0\xfe\xff"sv, "UTF-32 text"},
    {"{\0\0\0"sv, "UTF-32 text"},
    {"\0\0\0{"sv, "UTF-32 text"},
    {"\x89PNG", "a picture"},
}};

// A source whose first bytes can be seen before they are read.
class PeekedSource final : public ByteSource {
 public:
  explicit PeekedSource(std::unique_ptr<ByteSource> rest)
      : rest_(std::move(rest)) {}

  absl::Status FillHead() {
    std::array<char, kHeadBytes> bytes = {};
    while (head_.size() < kHeadBytes) {
      const absl::StatusOr<size_t> count =
          rest_->Read(std::span(bytes).subspan(head_.size()));
      if (!count.ok()) return count.status();
      if (*count == 0) break;
      head_.append(bytes.data() + head_.size(), *count);
    }
    return absl::OkStatus();
  }

  std::string_view head() const { return head_; }

  void DropPrefix(std::string_view prefix) {
    if (head_.starts_with(prefix)) head_.erase(0, prefix.size());
  }

  absl::StatusOr<size_t> Read(std::span<char> out) override {
    if (head_.empty()) return rest_->Read(out);
    const size_t count = head_.copy(out.data(), out.size());
    head_.erase(0, count);
    return count;
  }

 private:
  std::string head_;
  std::unique_ptr<ByteSource> rest_;
};

// Without a mark, UTF-16 shows in the zero byte of its first, ASCII, character.
std::optional<std::endian> Utf16ByteOrder(std::string_view head) {
  if (head.starts_with("\xff\xfe")) return std::endian::little;
  if (head.starts_with("\xfe\xff")) return std::endian::big;
  if (head.size() < 2 || (head[0] == 0) == (head[1] == 0)) return std::nullopt;
  return head[1] == 0 ? std::endian::little : std::endian::big;
}

}  // namespace

absl::StatusOr<std::unique_ptr<ByteSource>> DecodeText(
    std::unique_ptr<ByteSource> bytes) {
  auto source = std::make_unique<PeekedSource>(std::move(bytes));
  SHARDLENS_RETURN_IF_ERROR(source->FillHead());
  if (source->head().starts_with(kGzipMagic)) {
    source = std::make_unique<PeekedSource>(Gunzip(std::move(source)));
    SHARDLENS_RETURN_IF_ERROR(source->FillHead());
  }
  for (const ForeignFormat& format : kForeignFormats) {
    if (!source->head().starts_with(format.magic)) continue;
    return absl::InvalidArgumentError(
        absl::StrCat("the file is ", format.name,
                     "; expected UTF-8 or UTF-16 text, plain or gzipped"));
  }
  if (const std::optional<std::endian> order = Utf16ByteOrder(source->head())) {
    source =
        std::make_unique<PeekedSource>(DecodeUtf16(std::move(source), *order));
    SHARDLENS_RETURN_IF_ERROR(source->FillHead());
  }
  // A tool that adds a mark may not notice the one already there.
  source->DropPrefix(kUtf8Mark);
  source->DropPrefix(kUtf8Mark);
  return source;
}

}  // namespace shardlens::io
