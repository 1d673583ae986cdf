// Costs and usages in their units. The units of memory ("bytes", "KiB", "GB")
// and of time ("ns" to "s") convert among themselves; others are only shown.

#ifndef SHARDLENS_QUANTITY_H_
#define SHARDLENS_QUANTITY_H_

#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "shardlens/problem.h"

namespace shardlens {

// Three digits for memory and time: "71.2 GiB", "521 ms". Every digit in
// another unit, or in none: "1234567 flops", "1234567".
std::string FormatQuantity(Total value, std::string_view unit);
// The same for an inexact value, so always in a few digits: "1.23e+06 flops".
std::string FormatEstimate(double value, std::string_view unit);

// Reads a whole number in any spelling (`80000`, `80e9`), or an amount of
// memory or time (`72GiB`, `80 GB`, `1.5ms`), which is converted to `unit` and
// rounded down. Without a `unit`, memory is counted in bytes.
absl::StatusOr<int64_t> ParseQuantity(std::string_view text,
                                      std::string_view unit = "");

}  // namespace shardlens

#endif  // SHARDLENS_QUANTITY_H_
