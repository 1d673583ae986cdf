// A problem as a mixed-integer program, for other solvers.

#ifndef SHARDLENS_EXPORT_H_
#define SHARDLENS_EXPORT_H_

#include <string>

#include "absl/status/status.h"
#include "shardlens/problem.h"
#include "shardlens/rules.h"

namespace shardlens {

// Replaces `path` atomically with a free-format MPS file whose optimum is that
// of `problem` under `rules`. The binary variable `xN_S` is 1 if node N takes
// strategy S. Numbers are written exactly, but MIP solvers read them as
// doubles: set `rules.strict` to leave forbidden choices out, rather than price
// them at 10^18. docs/formats.md has the model.
absl::Status WriteMps(const Problem& problem, const Rules& rules,
                      const std::string& path);

}  // namespace shardlens

#endif  // SHARDLENS_EXPORT_H_
