#include "io/gzip.h"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <new>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "base/status_macros.h"
#include "io/byte_source.h"
#include "io/limits.h"

namespace shardlens::io {
namespace {

// zlib's way to ask for the gzip wrapper.
constexpr int kGzipWindowBits = MAX_WBITS + 16;
constexpr int kDefaultMemoryLevel = 8;
// Small, because a stop request is seen only when more input is needed.
constexpr size_t kChunkBytes = size_t{1} << 15;

// A flush writes at least five bytes, so a flushed slice shrinks at most
// 205-fold.
constexpr size_t kSliceBytes = 1024;
// The compressor flushes while it is past this ratio, and past the first bytes.
constexpr uLong kMostWrittenRatio = kMaxGzipRatio / 2;
constexpr uLong kUnwatchedBytes = 2 * kMebibyte;

Bytef* AsZlibBytes(char* bytes) { return reinterpret_cast<Bytef*>(bytes); }

class GzipSource final : public ByteSource {
 public:
  explicit GzipSource(std::unique_ptr<ByteSource> compressed)
      : compressed_(std::move(compressed)) {
    if (inflateInit2(&stream_, kGzipWindowBits) != Z_OK) throw std::bad_alloc();
  }
  ~GzipSource() override { inflateEnd(&stream_); }

  absl::StatusOr<size_t> Read(std::span<char> out) override {
    const auto room =
        static_cast<uInt>(std::min<size_t>(out.size(), kMebibyte));
    stream_.next_out = AsZlibBytes(out.data());
    stream_.avail_out = room;
    while (stream_.avail_out == room) {
      if (stream_.avail_in == 0) SHARDLENS_RETURN_IF_ERROR(Refill());
      if (stream_.avail_in > 0) {
        SHARDLENS_RETURN_IF_ERROR(Inflate());
      } else if (between_members_) {
        return size_t{0};
      } else {
        return absl::InvalidArgumentError("the gzip data is cut short");
      }
    }
    const size_t count = room - stream_.avail_out;
    bytes_out_ += static_cast<int64_t>(count);
    if (bytes_out_ >
        std::max(kGzipRatioGraceBytes, bytes_in_ * kMaxGzipRatio)) {
      return absl::InvalidArgumentError(absl::StrCat(
          "the gzip data expands more than the limit of ", kMaxGzipRatio,
          " times, like a gzip bomb; if it is genuine, decompress it first"));
    }
    return count;
  }

 private:
  absl::Status Refill() {
    const absl::StatusOr<size_t> count = compressed_->Read(input_);
    if (!count.ok()) return count.status();
    stream_.next_in = AsZlibBytes(input_.data());
    stream_.avail_in = static_cast<uInt>(*count);
    bytes_in_ += stream_.avail_in;
    return absl::OkStatus();
  }

  absl::Status Inflate() {
    // Like gzip itself, ignore the zeros that pad a file to a block size.
    if (between_members_ && *stream_.next_in == 0) {
      ++stream_.next_in;
      --stream_.avail_in;
      return absl::OkStatus();
    }
    const int code = inflate(&stream_, Z_NO_FLUSH);
    between_members_ = code == Z_STREAM_END;
    if (between_members_) inflateReset(&stream_);
    if (between_members_ || code == Z_OK) return absl::OkStatus();
    if (code == Z_MEM_ERROR) throw std::bad_alloc();
    return absl::InvalidArgumentError(
        absl::StrCat("the gzip data is damaged: ",
                     stream_.msg != nullptr ? stream_.msg : zError(code)));
  }

  std::unique_ptr<ByteSource> compressed_;
  z_stream stream_ = {};
  std::array<char, kChunkBytes> input_ = {};
  int64_t bytes_in_ = 0;
  int64_t bytes_out_ = 0;
  bool between_members_ = false;
};

}  // namespace

std::unique_ptr<ByteSource> Gunzip(std::unique_ptr<ByteSource> compressed) {
  return std::make_unique<GzipSource>(std::move(compressed));
}

GzipCompressor::GzipCompressor() {
  if (deflateInit2(&stream_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, kGzipWindowBits,
                   kDefaultMemoryLevel, Z_DEFAULT_STRATEGY) != Z_OK) {
    throw std::bad_alloc();
  }
}

GzipCompressor::~GzipCompressor() { deflateEnd(&stream_); }

std::string GzipCompressor::Compress(std::string_view text, bool is_last) {
  std::string compressed;
  for (size_t start = 0; start < text.size(); start += kSliceBytes) {
    const bool too_small =
        stream_.total_in >
        std::max(kUnwatchedBytes, stream_.total_out * kMostWrittenRatio);
    Deflate(text.substr(start, kSliceBytes),
            too_small ? Z_SYNC_FLUSH : Z_NO_FLUSH, compressed);
  }
  if (is_last) Deflate({}, Z_FINISH, compressed);
  return compressed;
}

void GzipCompressor::Deflate(std::string_view text, int flush,
                             std::string& compressed) {
  // zlib only reads its input, but does not declare it const.
  stream_.next_in = AsZlibBytes(const_cast<char*>(text.data()));
  stream_.avail_in = static_cast<uInt>(text.size());
  do {
    const size_t used = compressed.size();
    compressed.resize(used + kSliceBytes);
    stream_.next_out = AsZlibBytes(compressed.data() + used);
    stream_.avail_out = kSliceBytes;
    deflate(&stream_, flush);
    compressed.resize(compressed.size() - stream_.avail_out);
  } while (stream_.avail_out == 0);
}

}  // namespace shardlens::io
