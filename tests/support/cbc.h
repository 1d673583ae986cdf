// CBC, an exact solver that shares nothing with ours, run on the MPS export.

#ifndef SHARDLENS_TESTS_SUPPORT_CBC_H_
#define SHARDLENS_TESTS_SUPPORT_CBC_H_

#include <optional>
#include <string_view>

#include "support/random_problem.h"

namespace shardlens {

// The reason to give `GTEST_SKIP` unless `HasCbc()`.
inline constexpr std::string_view kNoCbc =
    "needs the program cbc (Debian: coinor-cbc)";

bool HasCbc();

// None if CBC finds the export infeasible.
std::optional<Total> OptimumOfCbc(const Example& example);

}  // namespace shardlens

#endif  // SHARDLENS_TESTS_SUPPORT_CBC_H_
