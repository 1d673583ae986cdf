// Multiplies by a number as it was typed.

#ifndef SHARDLENS_PROBLEM_DECIMAL_PRODUCT_H_
#define SHARDLENS_PROBLEM_DECIMAL_PRODUCT_H_

#include <optional>

#include "shardlens/problem.h"

namespace shardlens::problem {

// Leaves room for sums within 128 bits.
inline constexpr int kMaxProductBits = 100;

// floor(amount * factor), taking the factor as the shortest decimal that gives
// that double: the double nearest to 1.2 is less than 1.2. Neither may be
// negative or infinite. None if the product passes 2^`kMaxProductBits`.
std::optional<Total> DecimalProduct(Total amount, double factor);

}  // namespace shardlens::problem

#endif  // SHARDLENS_PROBLEM_DECIMAL_PRODUCT_H_
