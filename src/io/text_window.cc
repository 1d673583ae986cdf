#include "io/text_window.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "io/byte_source.h"
#include "io/limits.h"

namespace shardlens::io {
namespace {

// Small enough that text is still in the processor's cache when it is scanned.
constexpr size_t kReadBytes = size_t{1} << 16;

}  // namespace

TextWindow::TextWindow(ByteSource& source, int64_t first_line)
    : source_(source),
      buffer_(2 * kReadBytes),
      next_(buffer_.data()),
      end_(next_),
      first_line_{.number = first_line} {}

bool TextWindow::Extend() {
  if (!status_.ok()) return false;
  MakeRoom();
  const absl::StatusOr<size_t> count = source_.Read({end_, kReadBytes});
  if (!count.ok()) {
    status_ = count.status();
    return false;
  }
  if (offset() > kMaxTextBytes) {
    status_ = absl::InvalidArgumentError(
        absl::StrCat("the text is longer than the limit of ",
                     kMaxTextBytes / kMebibyte, " MiB"));
    return false;
  }
  end_ += *count;
  return *count > 0;
}

void TextWindow::MakeRoom() {
  const size_t kept = text().size();
  const size_t consumed = next_ - buffer_.data();
  const bool has_room = consumed + kept + kReadBytes <= buffer_.size();
  if (has_room && consumed <= kept) return;
  first_line_ = CurrentLine();
  dropped_ = offset();
  std::memmove(buffer_.data(), next_, kept);
  if (kept + kReadBytes > buffer_.size()) buffer_.resize(2 * buffer_.size());
  next_ = buffer_.data();
  end_ = next_ + kept;
}

TextWindow::Line TextWindow::CurrentLine() const {
  const std::string_view consumed(buffer_.data(), next_ - buffer_.data());
  // Most files are one line, and searching is much faster than counting.
  if (consumed.find('\n') == std::string_view::npos) return first_line_;
  return {.number = first_line_.number + std::ranges::count(consumed, '\n'),
          .start_offset =
              dropped_ + static_cast<int64_t>(consumed.rfind('\n')) + 1};
}

std::string TextWindow::Position() const {
  const Line line = CurrentLine();
  return absl::StrCat("line ", line.number, ", column ",
                      offset() - line.start_offset + 1);
}

}  // namespace shardlens::io
