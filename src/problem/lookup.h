// From text to nodes and strategies: the rules that shardlens/names.h sets out.

#ifndef SHARDLENS_PROBLEM_LOOKUP_H_
#define SHARDLENS_PROBLEM_LOOKUP_H_

#include <optional>
#include <string_view>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "shardlens/problem.h"

namespace shardlens::problem {

// What `text` selects, in order: perhaps nothing. Fails if it is a name that
// several share.
absl::StatusOr<std::vector<int>> SelectNodes(const Problem& problem,
                                             std::string_view text);
absl::StatusOr<std::vector<int>> SelectStrategies(const Problem& problem,
                                                  int node,
                                                  std::string_view text);

// The errors for text that selects nothing.
absl::Status UnknownNode(const Problem& problem, std::string_view text);
absl::Status UnknownStrategy(const Problem& problem, int node,
                             std::string_view text);

// The name, if it selects this node or strategy and no other.
std::optional<std::string_view> UniqueName(const Problem& problem, int node);
std::optional<std::string_view> UniqueName(const Problem& problem, int node,
                                           int strategy);

}  // namespace shardlens::problem

#endif  // SHARDLENS_PROBLEM_LOOKUP_H_
