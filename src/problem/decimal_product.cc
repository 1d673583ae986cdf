#include "problem/decimal_product.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstddef>
#include <optional>
#include <string_view>

#include "shardlens/problem.h"

namespace shardlens::problem {

std::optional<Total> DecimalProduct(Total amount, double factor) {
  std::array<char, 400> buffer{};  // Holds any double without an exponent.
  const char* end = std::to_chars(buffer.data(), buffer.data() + buffer.size(),
                                  factor, std::chars_format::fixed)
                        .ptr;
  const std::string_view digits(buffer.data(), end);
  const size_t point = std::min(digits.find('.'), digits.size());
  Total whole = 0;
  for (const char digit : digits.substr(0, point)) {
    whole = whole * 10 + amount * (digit - '0');
    if (whole > Total{1} << kMaxProductBits) return std::nullopt;
  }
  Total fraction = 0;
  for (size_t i = digits.size() - 1; i > point; --i) {
    fraction = (fraction + amount * (digits[i] - '0')) / 10;
  }
  return whole + fraction;
}

}  // namespace shardlens::problem
