#include "io/json_string.h"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

namespace shardlens::io {
namespace {

bool StandsForItself(char c) { return c >= ' ' && c <= '~' && c != '\\'; }

std::string Latin1ToUtf8(std::string_view text) {
  std::string utf8;
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    if (code < 0x80) {
      utf8.push_back(c);
    } else {
      utf8.push_back(static_cast<char>(0xc0 | (code >> 6)));
      utf8.push_back(static_cast<char>(0x80 | (code & 0x3f)));
    }
  }
  return utf8;
}

std::optional<std::string> DecodeUtf8Literal(std::string_view literal) {
  const nlohmann::json value =
      nlohmann::json::parse(literal, nullptr, /*allow_exceptions=*/false);
  if (!value.is_string()) return std::nullopt;
  return value.get<std::string>();
}

}  // namespace

std::optional<std::string> DecodeJsonString(std::string_view literal) {
  if (std::ranges::all_of(literal, StandsForItself)) {
    return std::string(literal.substr(1, literal.size() - 2));
  }
  if (auto value = DecodeUtf8Literal(literal)) return value;
  return DecodeUtf8Literal(Latin1ToUtf8(literal));
}

std::string EncodeJsonString(const std::string& value) {
  return nlohmann::json(value).dump(-1, ' ', /*ensure_ascii=*/false,
                                    nlohmann::json::error_handler_t::replace);
}

}  // namespace shardlens::io
