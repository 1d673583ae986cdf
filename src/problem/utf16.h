// UTF-16, which PowerShell writes by default.

#ifndef SHARDLENS_PROBLEM_UTF16_H_
#define SHARDLENS_PROBLEM_UTF16_H_

#include <bit>
#include <memory>

#include "problem/byte_source.h"

namespace shardlens {

// The same text in UTF-8. A surrogate without its partner becomes U+FFFD.
std::unique_ptr<ByteSource> DecodeUtf16(std::unique_ptr<ByteSource> utf16,
                                        std::endian byte_order);

}  // namespace shardlens

#endif  // SHARDLENS_PROBLEM_UTF16_H_
