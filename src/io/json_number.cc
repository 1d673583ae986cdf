#include "io/json_number.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>

#include "absl/strings/ascii.h"

namespace shardlens::io {
namespace {

// Any larger exponent has the same effect, as it outweighs all the digits.
constexpr int64_t kMaxExponent = int64_t{1} << 40;
constexpr int64_t kMaxInt64Digits = 19;

// The number `whole`.`fraction` times ten to the `exponent`.
struct Decimal {
  bool negative = false;
  std::string_view whole;
  std::string_view fraction;
  int64_t exponent = 0;

  // Counts through both parts, and then zeros.
  int Digit(size_t index) const {
    if (index < whole.size()) return whole[index] - '0';
    index -= whole.size();
    return index < fraction.size() ? fraction[index] - '0' : 0;
  }
};

bool Take(std::string_view& text, char wanted) {
  if (!text.starts_with(wanted)) return false;
  text.remove_prefix(1);
  return true;
}

std::string_view TakeDigits(std::string_view& text) {
  size_t count = 0;
  while (count < text.size() && absl::ascii_isdigit(text[count])) ++count;
  const std::string_view digits = text.substr(0, count);
  text.remove_prefix(count);
  return digits;
}

std::optional<int64_t> TakeExponent(std::string_view& text) {
  const bool negative = Take(text, '-');
  if (!negative) Take(text, '+');
  const std::string_view digits = TakeDigits(text);
  if (digits.empty()) return std::nullopt;
  int64_t exponent = 0;
  for (const char digit : digits) {
    exponent = std::min(exponent * 10 + (digit - '0'), kMaxExponent);
  }
  return negative ? -exponent : exponent;
}

std::optional<Decimal> Split(std::string_view text) {
  Decimal number;
  number.negative = Take(text, '-');
  number.whole = TakeDigits(text);
  if (number.whole.empty()) return std::nullopt;
  if (number.whole.size() > 1 && number.whole[0] == '0') return std::nullopt;
  if (Take(text, '.')) {
    number.fraction = TakeDigits(text);
    if (number.fraction.empty()) return std::nullopt;
  }
  if (Take(text, 'e') || Take(text, 'E')) {
    const std::optional<int64_t> exponent = TakeExponent(text);
    if (!exponent) return std::nullopt;
    number.exponent = *exponent;
  }
  if (!text.empty()) return std::nullopt;
  return number;
}

JsonNumber ToInteger(const Decimal& number) {
  // The digits from `first` up to `end` are those between the outer zeros.
  int64_t first = 0;
  int64_t end = std::ssize(number.whole) + std::ssize(number.fraction);
  while (first < end && number.Digit(first) == 0) ++first;
  while (first < end && number.Digit(end - 1) == 0) --end;
  if (first == end) return {.kind = NumberKind::kInteger, .value = 0};

  const int64_t point = std::ssize(number.whole) + number.exponent;
  if (end > point) return {.kind = NumberKind::kFraction};
  if (point - first > kMaxInt64Digits) return {.kind = NumberKind::kOutOfRange};
  uint64_t size = 0;
  for (int64_t i = first; i < point; ++i) size = size * 10 + number.Digit(i);
  const uint64_t max = std::numeric_limits<int64_t>::max();
  if (size > (number.negative ? max + 1 : max)) {
    return {.kind = NumberKind::kOutOfRange};
  }
  return {.kind = NumberKind::kInteger,
          .value = static_cast<int64_t>(number.negative ? 0 - size : size)};
}

}  // namespace

JsonNumber ParseJsonNumber(std::string_view text) {
  const std::optional<Decimal> number = Split(text);
  return number ? ToInteger(*number) : JsonNumber{};
}

}  // namespace shardlens::io
