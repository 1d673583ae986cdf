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
#include "io/unicode.h"

namespace shardlens::io {
namespace {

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
      } else if (left_over_ == 0 && units_.empty()) {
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
    for (size_t i = 0; i + 1 < byte_count; i += 2) {
      const auto high = static_cast<uint8_t>(input_[i + high_byte_]);
      const auto low = static_cast<uint8_t>(input_[i + 1 - high_byte_]);
      units_.push_back(static_cast<char16_t>(high << 8 | low));
    }
    left_over_ = byte_count % 2;
    input_[0] = input_[byte_count - 1];
    const bool splits_pair = !units_.empty() && IsHighSurrogate(units_.back());
    const size_t ready = units_.size() - (splits_pair ? 1 : 0);
    decoded_.clear();
    AppendUtf16({units_.data(), ready}, decoded_);
    units_.erase(0, ready);
    unread_ = decoded_;
  }

  std::unique_ptr<ByteSource> utf16_;
  size_t high_byte_;
  std::array<char, size_t{1} << 15> input_ = {};
  // 1 if `input_` starts with half a unit from the last read.
  size_t left_over_ = 0;
  // Between reads, at most the first half of a surrogate pair.
  std::u16string units_;
  std::string decoded_;
  std::string_view unread_;
};

}  // namespace

std::unique_ptr<ByteSource> DecodeUtf16(std::unique_ptr<ByteSource> utf16,
                                        std::endian byte_order) {
  return std::make_unique<Utf16Source>(std::move(utf16), byte_order);
}

}  // namespace shardlens::io
