#include "problem/rules.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "base/status_macros.h"
#include "problem/decimal_product.h"
#include "problem/problem_data.h"
#include "problem/usage_profile.h"
#include "shardlens/names.h"
#include "shardlens/problem.h"
#include "shardlens/rules.h"

namespace shardlens::problem {
namespace {

// Leaves room for sums within 128 bits.
constexpr int kMaxChargeBits = 120;

absl::Status CheckChoice(const Problem& problem, const char* kind,
                         Choice choice) {
  const auto [node, strategy] = choice;
  std::string fault;
  if (node < 0 || node >= problem.node_count()) {
    fault = NoSuchNode(absl::StrCat(node), problem.node_count());
  } else if (strategy < 0 || strategy >= problem.strategy_count(node)) {
    fault =
        absl::StrCat("node ", NodeLabel(problem, node), " has strategies 0 to ",
                     problem.strategy_count(node) - 1);
  } else {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      absl::StrFormat("%s %d=%d: %s", kind, node, strategy, fault));
}

absl::Status CheckChoices(const Problem& problem, const Rules& rules) {
  for (const Choice pin : rules.pins) {
    SHARDLENS_RETURN_IF_ERROR(CheckChoice(problem, "pin", pin));
  }
  for (const auto& [node, strategies] : rules.pin_sets) {
    if (strategies.empty()) {
      return absl::InvalidArgumentError(
          absl::StrCat("the pin of node ", node, " has no strategy"));
    }
    for (const int strategy : strategies) {
      SHARDLENS_RETURN_IF_ERROR(CheckChoice(problem, "pin", {node, strategy}));
    }
  }
  for (const Choice forbid : rules.forbids) {
    SHARDLENS_RETURN_IF_ERROR(CheckChoice(problem, "forbid", forbid));
  }
  return absl::OkStatus();
}

absl::StatusOr<Total> ScalePeak(Total peak, double factor) {
  if (!std::isfinite(factor) || factor <= 0) {
    return absl::InvalidArgumentError(absl::StrFormat(
        "the usage limit factor must be positive and finite, not %g", factor));
  }
  if (const auto limit = DecimalProduct(peak, factor)) return *limit;
  return absl::InvalidArgumentError(
      absl::StrFormat("the usage limit factor %g gives a limit past 2^%d",
                      factor, kMaxProductBits));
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
  SHARDLENS_RETURN_IF_ERROR(CheckChoices(problem, rules));
  absl::StatusOr<std::optional<Total>> limit = LimitInForce(problem, rules);
  if (limit.ok() && rules.overbudget_cost) {
    SHARDLENS_RETURN_IF_ERROR(
        CheckOverbudgetCost(problem, *rules.overbudget_cost, *limit));
  }
  return limit;
}

}  // namespace shardlens::problem
