// A result as JSON, for programs to read. docs/cli.md lists the fields.

#ifndef SHARDLENS_SUMMARY_H_
#define SHARDLENS_SUMMARY_H_

#include <string>

#include "shardlens/problem.h"
#include "shardlens/solve.h"

namespace shardlens {

// Rises when a field is removed or changes meaning, not when one is added.
inline constexpr int kSummaryFormatVersion = 1;

// One JSON object, a field to a line. Totals are decimal strings, because many
// JSON readers round integers past 2^53. `ParsePlan` accepts the text.
std::string JsonSummary(const Result& result);
// The same, with fields for the problem's names and units if it has any.
// `result` must come from solving `problem`.
std::string JsonSummary(const Problem& problem, const Result& result);

}  // namespace shardlens

#endif  // SHARDLENS_SUMMARY_H_
