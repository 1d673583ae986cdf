// UTF-16, which PowerShell writes by default.

#ifndef SHARDLENS_IO_UTF16_H_
#define SHARDLENS_IO_UTF16_H_

#include <bit>
#include <memory>

#include "io/byte_source.h"

namespace shardlens::io {

// The same text in UTF-8. A surrogate without its partner becomes U+FFFD.
std::unique_ptr<ByteSource> DecodeUtf16(std::unique_ptr<ByteSource> utf16,
                                        std::endian byte_order);

}  // namespace shardlens::io

#endif  // SHARDLENS_IO_UTF16_H_
