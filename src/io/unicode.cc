#include "io/unicode.h"

#include <utf8.h>

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <string_view>

namespace shardlens::io {
namespace {

constexpr uint32_t kReplacementCharacter = 0xfffd;

bool IsControl(uint32_t code) {
  return code < 0x20 || (code >= 0x7f && code < 0xa0);
}

}  // namespace

void AppendUtf16(std::u16string_view units, std::string& utf8) {
  // utfcpp stops at a lone surrogate, so each is replaced beforehand.
  std::u16string paired(units);
  for (size_t i = 0; i < paired.size(); ++i) {
    if (IsHighSurrogate(paired[i]) && IsLowSurrogate(paired[i + 1])) {
      ++i;
    } else if (IsHighSurrogate(paired[i]) || IsLowSurrogate(paired[i])) {
      paired[i] = kReplacementCharacter;
    }
  }
  utf8::utf16to8(paired.begin(), paired.end(), std::back_inserter(utf8));
}

std::string ValidUtf8(std::string_view bytes) {
  std::string text;
  utf8::replace_invalid(bytes.begin(), bytes.end(), std::back_inserter(text));
  return text;
}

std::string Printable(std::string_view bytes, size_t max_bytes) {
  const std::string text = ValidUtf8(bytes.substr(0, max_bytes + 1));
  std::string shown;
  for (auto next = text.begin(); next != text.end();) {
    const uint32_t code = utf8::next(next, text.end());
    if (bytes.size() > max_bytes && next == text.end()) return shown + "...";
    utf8::append(IsControl(code) ? ' ' : code, std::back_inserter(shown));
  }
  return shown;
}

}  // namespace shardlens::io
