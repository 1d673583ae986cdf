#include "cli/describe.h"

#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"

namespace shardlens::cli {
namespace {

std::string DecimalOrNone(std::optional<Total> total) {
  return total ? absl::StrFormat("%d", *total) : "none";
}

std::string CostBoundAndGap(Total cost, Total bound) {
  return absl::StrFormat("cost %d  bound %d  gap %.3g%%", cost, bound,
                         100 * RelativeGap(cost, bound));
}

const char* WhyItStopped(StopReason reason) {
  switch (reason) {
    case StopReason::kOptimal:
    case StopReason::kInfeasible:
      return "proven";
    case StopReason::kGap:
      return "reached the gap";
    case StopReason::kTimeLimit:
      return "reached the time limit";
    case StopReason::kWorkLimit:
      return "reached the work limit";
    case StopReason::kInterrupted:
      return "interrupted";
    case StopReason::kOutOfMemory:
      return "ran out of memory";
    case StopReason::kStall:
      return "stalled";
    case StopReason::kExhausted:
      return "had nothing left to try";
  }
  return "stopped";
}

}  // namespace

std::string DescribeProgress(const Progress& progress) {
  return progress.cost
             ? CostBoundAndGap(*progress.cost, progress.lower_bound)
             : absl::StrFormat("no plan yet  bound %d", progress.lower_bound);
}

std::string DescribeResult(const Result& result) {
  std::string text =
      absl::StrFormat("%s: %s after %.2f s\n", std::string(Name(result.status)),
                      WhyItStopped(result.stop_reason), result.seconds);
  if (result.has_plan()) {
    absl::StrAppendFormat(&text, "  %s\n  peak usage %d  limit %s\n",
                          CostBoundAndGap(result.cost, result.lower_bound),
                          result.peak_usage, DecimalOrNone(result.usage_limit));
  }
  return text;
}

std::string DescribeEvaluation(const Evaluation& evaluation) {
  std::string text;
  const auto add = [&](const char* key, std::optional<Total> value) {
    absl::StrAppend(&text, key, ": ", DecimalOrNone(value), "\n");
  };
  add("cost", evaluation.cost);
  add("node_cost", evaluation.node_cost);
  add("edge_cost", evaluation.edge_cost);
  if (evaluation.overbudget_cost != 0) {
    add("overbudget_cost", evaluation.overbudget_cost);
  }
  add("peak_usage", evaluation.peak_usage);
  add("peak_time", evaluation.peak_time);
  add("usage_limit", evaluation.usage_limit);
  add("forbidden_terms", evaluation.forbidden_terms);
  if (evaluation.forbidden_terms > 0) {
    absl::StrAppend(
        &text, "first_forbidden_term: ", evaluation.first_forbidden_term, "\n");
  }
  return text;
}

}  // namespace shardlens::cli
