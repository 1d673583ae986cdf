// Streaming gzip, in both directions.

#ifndef SHARDLENS_IO_GZIP_H_
#define SHARDLENS_IO_GZIP_H_

#include <zlib.h>

#include <memory>
#include <string>
#include <string_view>

#include "io/byte_source.h"

namespace shardlens::io {

// The contents of all members of a gzip stream. Reading fails if the stream is
// damaged, cut short, or expands like a gzip bomb.
std::unique_ptr<ByteSource> Gunzip(std::unique_ptr<ByteSource> compressed);

// Never shrinks a text so far that `Gunzip` would take it for a bomb. Like a
// container, throws `std::bad_alloc` if memory runs out.
class GzipCompressor {
 public:
  GzipCompressor();
  GzipCompressor(const GzipCompressor&) = delete;
  GzipCompressor& operator=(const GzipCompressor&) = delete;
  ~GzipCompressor();

  // The next compressed bytes, often none.
  std::string Compress(std::string_view text, bool is_last);

 private:
  void Deflate(std::string_view text, int flush, std::string& compressed);

  z_stream stream_ = {};
};

}  // namespace shardlens::io

#endif  // SHARDLENS_IO_GZIP_H_
