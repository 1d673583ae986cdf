// A page that explains a plan to a person. docs/report.md describes it.

#ifndef SHARDLENS_REPORT_H_
#define SHARDLENS_REPORT_H_

#include <string>

#include "absl/status/statusor.h"
#include "shardlens/problem.h"
#include "shardlens/rules.h"
#include "shardlens/solve.h"

namespace shardlens {

// One self-contained HTML page, under 1 MB, without scripts or network use.
// `result` must come from solving `problem` under `rules`. Fails only if the
// rules do not suit the problem. A caller that scaled its costs to integers
// passes the worth of one as `cost_unit`, to see them in its own units.
absl::StatusOr<std::string> HtmlReport(const Problem& problem,
                                       const Rules& rules, const Result& result,
                                       double cost_unit = 1);

// The same for a plan from anywhere, so without bound, history or prices. A
// plan that is invalid or missing (empty) gives a page that says why.
absl::StatusOr<std::string> HtmlReport(const Problem& problem,
                                       const Rules& rules, const Plan& plan,
                                       double cost_unit = 1);

}  // namespace shardlens

#endif  // SHARDLENS_REPORT_H_
