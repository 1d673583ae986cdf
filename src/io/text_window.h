// A window that slides over a stream of text, and knows its line and column.

#ifndef SHARDLENS_IO_TEXT_WINDOW_H_
#define SHARDLENS_IO_TEXT_WINDOW_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "io/byte_source.h"

namespace shardlens::io {

class TextWindow {
 public:
  // `source` must outlive the window.
  TextWindow(ByteSource& source, int64_t first_line);

  // The text that has arrived and is not yet consumed.
  std::string_view text() const { return {next_, end_}; }
  void Consume(size_t count) { next_ += count; }
  // How many bytes have been consumed.
  int64_t offset() const { return dropped_ + (next_ - buffer_.data()); }

  // Lengthens `text()`, which may move. False at the end or on an error. The
  // window grows if it is full, so callers limit how much they look ahead.
  bool Extend();
  // Why the text ended early, if it did.
  const absl::Status& status() const { return status_; }

  // "line 3, column 14", for the start of `text()`. Columns count bytes.
  std::string Position() const;

 private:
  struct Line {
    int64_t number = 1;
    int64_t start_offset = 0;
  };

  Line CurrentLine() const;
  void MakeRoom();

  ByteSource& source_;
  std::vector<char> buffer_;
  char* next_;
  char* end_;
  // The offset and the line of `buffer_[0]`.
  int64_t dropped_ = 0;
  Line first_line_;
  absl::Status status_;
};

}  // namespace shardlens::io

#endif  // SHARDLENS_IO_TEXT_WINDOW_H_
