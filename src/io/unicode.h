// Text in memory as valid UTF-8, by way of utfcpp.

#ifndef SHARDLENS_IO_UNICODE_H_
#define SHARDLENS_IO_UNICODE_H_

#include <cstddef>
#include <string>
#include <string_view>

namespace shardlens::io {

// The first and the second half of a UTF-16 pair.
constexpr bool IsHighSurrogate(char16_t unit) { return unit >> 10 == 0x36; }
constexpr bool IsLowSurrogate(char16_t unit) { return unit >> 10 == 0x37; }

// A surrogate without its partner becomes U+FFFD.
void AppendUtf16(std::u16string_view units, std::string& utf8);

// Bytes that are not UTF-8 become U+FFFD.
std::string ValidUtf8(std::string_view bytes);

// A user's text, safe in a one-line message: valid, with spaces for control
// characters, and ending in "..." if it was longer than `max_bytes`.
std::string Printable(std::string_view bytes, size_t max_bytes = 200);

}  // namespace shardlens::io

#endif  // SHARDLENS_IO_UNICODE_H_
