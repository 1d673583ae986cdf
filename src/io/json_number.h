// JSON numbers as exact 64-bit integers. Nothing passes through a double.

#ifndef SHARDLENS_IO_JSON_NUMBER_H_
#define SHARDLENS_IO_JSON_NUMBER_H_

#include <cstdint>
#include <string_view>

namespace shardlens::io {

enum class NumberKind { kInteger, kFraction, kOutOfRange, kMalformed };

struct JsonNumber {
  NumberKind kind = NumberKind::kMalformed;
  // Only for `kInteger`.
  int64_t value = 0;
};

// Classifies all of `text`, in any JSON spelling: 5, 5.0, 0.5e1, 1e+18.
JsonNumber ParseJsonNumber(std::string_view text);

}  // namespace shardlens::io

#endif  // SHARDLENS_IO_JSON_NUMBER_H_
