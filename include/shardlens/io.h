// Problems and plans as files and text. docs/formats.md has the formats.

#ifndef SHARDLENS_IO_H_
#define SHARDLENS_IO_H_

#include <stop_token>
#include <string>
#include <string_view>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "shardlens/problem.h"

namespace shardlens {

// Reads JSON or gzipped JSON; "-" is standard input. An error names the file,
// the field and index, and what was expected. A stop request gives `Cancelled`.
// Malformed names and units are skipped, and show in `Problem::warnings`.
absl::StatusOr<Problem> ReadProblem(const std::string& path,
                                    const std::stop_token& stop_token = {});
// The same, for the bytes of such a file.
absl::StatusOr<Problem> ParseProblem(std::string_view bytes);
// Replaces `path` atomically; gzips if it ends in ".gz".
absl::Status WriteProblem(const Problem& problem, const std::string& path);

// Finds the last plan in a program's output, or the plan of a JSON summary.
// `[]` gives the empty plan, and `null` or -1 gives `kUndecided`.
absl::StatusOr<Plan> ParsePlan(std::string_view bytes);
// The same, for a file that may be gzipped; "-" is standard input.
absl::StatusOr<Plan> ReadPlan(const std::string& path,
                              const std::stop_token& stop_token = {});
// These two also take the problem's names: `["rows", 2, null]`, or the partial
// plan `{"layers.*.wq": "rows"}`. They do not check that the plan is valid.
absl::StatusOr<Plan> ParsePlanFor(const Problem& problem,
                                  std::string_view bytes);
absl::StatusOr<Plan> ReadPlanFor(const Problem& problem,
                                 const std::string& path,
                                 const std::stop_token& stop_token = {});
// "[0, 2, 1]".
std::string FormatPlan(const Plan& plan);

}  // namespace shardlens

#endif  // SHARDLENS_IO_H_
