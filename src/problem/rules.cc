#include "problem/rules.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "problem/usage_profile.h"
#include "shardlens/problem.h"
#include "shardlens/rules.h"

namespace shardlens {
namespace {

// Both leave room for sums within 128 bits.
constexpr int kMaxLimitBits = 100;
constexpr int kMaxChargeBits = 120;

absl::Status CheckChoices(const Problem& problem, const char* kind,
                          const std::vector<Choice>& choices) {
  for (const auto [node, strategy] : choices) {
    if (node < 0 || node >= problem.node_count()) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "%s %d=%d: there is no node %d; the problem has %d, numbered from 0",
          kind, node, strategy, node, problem.node_count()));
    }
    if (strategy < 0 || strategy >= problem.strategy_count(node)) {
      return absl::InvalidArgumentError(absl::StrFormat(
          "%s %d=%d: node %d has strategies 0 to %d", kind, node, strategy,
          node, problem.strategy_count(node) - 1));
    }
  }
  return absl::OkStatus();
}

Total LeastPeak(const Problem& problem) {
  Total peak = 0;
  for (const UsageStep& step : UsageProfile(problem, SmallestPlan(problem))) {
    peak = std::max(peak, step.usage);
  }
  return peak;
}

// floor(factor * peak) by long multiplication, taking the factor as the
// decimal that was typed: the double nearest to 1.2 is less than 1.2.
absl::StatusOr<Total> ScalePeak(Total peak, double factor) {
  if (!std::isfinite(factor) || factor <= 0) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "the usage limit factor must be positive and finite, not %g", factor));
  }
  std::array<char, 400> buffer{};  // Holds any double without an exponent.
  const char* end = std::to_chars(buffer.data(), buffer.data() + buffer.size(),
                                  factor, std::chars_format::fixed)
                        .ptr;
  const std::string_view digits(buffer.data(), end);
  const size_t point = std::min(digits.find('.'), digits.size());
  Total whole = 0;
  for (const char digit : digits.substr(0, point)) {
    whole = whole * 10 + peak * (digit - '0');
    if (whole > Total{1} << kMaxLimitBits) {
      return absl::InvalidArgumentError(
          absl::StrFormat("the usage limit factor %g gives a limit past 2^%d",
                          factor, kMaxLimitBits));
    }
  }
  Total fraction = 0;
  for (size_t i = digits.size() - 1; i > point; --i) {
    fraction = (fraction + peak * (digits[i] - '0')) / 10;
  }
  return whole + fraction;
}

absl::StatusOr<std::optional<Total>> LimitInForce(const Problem& problem,
                                                  const Rules& rules) {
  if (rules.usage_limit && rules.usage_limit_factor) {
    return absl::InvalidArgumentError(
        "give a usage limit or a usage limit factor, not both");
  }
  if (rules.usage_limit_factor) {
    const absl::StatusOr<Total> limit =
        ScalePeak(LeastPeak(problem), *rules.usage_limit_factor);
    if (!limit.ok()) return limit.status();
    return std::optional<Total>(*limit);
  }
  return std::optional<Total>(rules.usage_limit ? rules.usage_limit
                                                : problem.usage_limit());
}

absl::Status CheckOverbudgetCost(const Problem& problem, int64_t cost,
                                 std::optional<Total> limit) {
  if (cost < 0) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "the overbudget cost must not be negative, but is %d", cost));
  }
  if (cost == 0 || !limit) return absl::OkStatus();
  Total most_excess = -*limit;
  for (int node = 0; node < problem.node_count(); ++node) {
    if (problem.interval(node).empty()) continue;
    most_excess += std::max<int64_t>(0, std::ranges::max(problem.usages(node)));
  }
  if (most_excess > (Total{1} << kMaxChargeBits) / cost) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "the overbudget cost %d is too large: a plan could pay more than 2^%d",
        cost, kMaxChargeBits));
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::optional<Total>> CheckRules(const Problem& problem,
                                                const Rules& rules) {
  SHARDLENS_RETURN_IF_ERROR(CheckChoices(problem, "pin", rules.pins));
  SHARDLENS_RETURN_IF_ERROR(CheckChoices(problem, "forbid", rules.forbids));
  absl::StatusOr<std::optional<Total>> limit = LimitInForce(problem, rules);
  if (limit.ok() && rules.overbudget_cost) {
    SHARDLENS_RETURN_IF_ERROR(
        CheckOverbudgetCost(problem, *rules.overbudget_cost, *limit));
  }
  return limit;
}

}  // namespace shardlens
