// The parts of the report. Each is empty when it has nothing to say.

#ifndef SHARDLENS_REPORT_HTML_SECTIONS_H_
#define SHARDLENS_REPORT_HTML_SECTIONS_H_

#include <algorithm>
#include <cstddef>
#include <optional>
#include <span>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/str_format.h"
#include "report/html_text.h"
#include "shardlens/evaluate.h"
#include "shardlens/problem.h"
#include "shardlens/rules.h"
#include "shardlens/solve.h"

namespace shardlens::html {

// The first few of `items`: no list on the page grows with the problem.
auto Listed(const auto& items, size_t most = 10) {
  return std::span(items.data(), std::min(items.size(), most));
}

// What a report is about.
struct Subject {
  const Problem& problem;
  const Rules& rules;
  const Plan& plan;
  // Null if the plan did not come from the solver.
  const Result* result;
  // Not OK if `plan` is no plan for the problem.
  absl::StatusOr<Evaluation> evaluation;
  std::optional<Total> usage_limit;
  double cost_unit;

  // A cost in the caller's units: exact, unless the caller scaled its costs.
  std::string CostText(Total cost) const {
    if (cost_unit == 1) return Exact(cost);
    return absl::StrFormat("%.7g", static_cast<double>(cost) * cost_unit);
  }
};

std::string VerdictSection(const Subject& subject);
std::string MemorySection(const Subject& subject);
std::string RunSection(const Subject& subject);
std::string CostSection(const Subject& subject);
std::string PeakSection(const Subject& subject);
std::string PriceSection(const Subject& subject);

}  // namespace shardlens::html

#endif  // SHARDLENS_REPORT_HTML_SECTIONS_H_
