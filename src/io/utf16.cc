#include "io/utf16.h"

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "io/byte_source.h"

namespace shardlens::io {
namespace {

constexpr uint32_t kReplacementCharacter = 0xfffd;
constexpr uint32_t kSurrogateMask = 0xfc00;
constexpr uint32_t kHighSurrogate = 0xd800;
constexpr uint32_t kLowSurrogate = 0xdc00;

void AppendUtf8(uint32_t code, std::string& out) {
  if (code < 0x80) {
    out.push_back(static_cast<char>(code));
    return;
  }
  constexpr std::array<uint32_t, 4> kLeadBits = {0, 0xc0, 0xe0, 0xf0};
  int following = 1 + (code >= 0x800 ? 1 : 0) + (code >= 0x10000 ? 1 : 0);
  out.push_back(
      static_cast<char>(kLeadBits[following] | (code >> (6 * following))));
  while (following-- > 0) {
    out.push_back(static_cast<char>(0x80 | ((code >> (6 * following)) & 0x3f)));
  }
}

class Utf16Source final : public ByteSource {
 public:
  Utf16Source(std::unique_ptr<ByteSource> utf16, std::endian byte_order)
      : utf16_(std::move(utf16)),
        high_byte_(byte_order == std::endian::little ? 1 : 0) {}

  absl::StatusOr<size_t> Read(std::span<char> out) override {
    while (unread_.empty()) {
      absl::StatusOr<size_t> count =
          utf16_->Read(std::span(input_).subspan(left_over_));
      if (!count.ok()) return count;
      if (*count > 0) {
        Decode(left_over_ + *count);
      } else if (left_over_ == 0 && high_surrogate_ == 0) {
        return size_t{0};
      } else {
        return absl::InvalidArgumentError(
            "the UTF-16 text ends in the middle of a character");
      }
    }
    const size_t count = unread_.copy(out.data(), out.size());
    unread_.remove_prefix(count);
    return count;
  }

 private:
  void Decode(size_t byte_count) {
    decoded_.clear();
    for (size_t i = 0; i + 1 < byte_count; i += 2) {
      const uint32_t high = static_cast<uint8_t>(input_[i + high_byte_]);
      const uint32_t low = static_cast<uint8_t>(input_[i + 1 - high_byte_]);
      DecodeUnit(high << 8 | low);
    }
    left_over_ = byte_count % 2;
    input_[0] = input_[byte_count - 1];
    unread_ = decoded_;
  }

  void DecodeUnit(uint32_t unit) {
    const uint32_t high = std::exchange(high_surrogate_, 0);
    const bool is_low = (unit & kSurrogateMask) == kLowSurrogate;
    if (high != 0 && is_low) {
      AppendUtf8(
          0x10000 + ((high - kHighSurrogate) << 10) + (unit - kLowSurrogate),
          decoded_);
      return;
    }
    if (high != 0 || is_low) AppendUtf8(kReplacementCharacter, decoded_);
    if ((unit & kSurrogateMask) == kHighSurrogate) {
      high_surrogate_ = unit;
    } else if (!is_low) {
      AppendUtf8(unit, decoded_);
    }
  }

  std::unique_ptr<ByteSource> utf16_;
  size_t high_byte_;
  std::array<char, size_t{1} << 15> input_ = {};
  // 1 if `input_` starts with half a unit from the last read.
  size_t left_over_ = 0;
  uint32_t high_surrogate_ = 0;
  std::string decoded_;
  std::string_view unread_;
};

}  // namespace

std::unique_ptr<ByteSource> DecodeUtf16(std::unique_ptr<ByteSource> utf16,
                                        std::endian byte_order) {
  return std::make_unique<Utf16Source>(std::move(utf16), byte_order);
}

}  // namespace shardlens::io
