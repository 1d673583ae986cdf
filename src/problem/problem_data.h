// The storage behind `Problem`: one array for each field of the file format,
// so that a reader can fill them in any order.

#ifndef SHARDLENS_PROBLEM_PROBLEM_DATA_H_
#define SHARDLENS_PROBLEM_PROBLEM_DATA_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "problem/list_pool.h"
#include "problem/name_data.h"
#include "shardlens/problem.h"

namespace shardlens {

// Outside its layer's namespace, because the public header has to declare it.
struct ProblemData {
  std::string name;
  std::optional<int64_t> usage_limit;
  problem::ListPool lists;

  std::vector<Interval> intervals;
  std::vector<problem::ListId> node_costs;
  std::vector<problem::ListId> node_usages;

  // Edge e joins edge_ends[edge_starts[e]] up to edge_ends[edge_starts[e + 1]].
  std::vector<int> edge_ends;
  std::vector<uint32_t> edge_starts = {0};
  std::vector<problem::ListId> edge_costs;

  Units units;
  problem::NameData names;
  std::vector<std::string> warnings;

  size_t edge_count() const { return edge_starts.size() - 1; }
  std::span<const int> edge_nodes(size_t edge) const {
    return {edge_ends.data() + edge_starts[edge],
            edge_starts[edge + 1] - edge_starts[edge]};
  }
  // Makes an edge of the ends that were added since the last one.
  void CloseEdge() {
    edge_starts.push_back(static_cast<uint32_t>(edge_ends.size()));
  }
};

namespace problem {

// Checks that the fields agree with each other and keep within the limits. An
// error names the field and index as the file format spells them.
absl::Status Validate(const ProblemData& data);

// Why `node` cannot have the strategy names that it was given, if it cannot.
absl::Status ValidateStrategyNames(const ProblemData& data, size_t node);

// The words for an index that is out of range.
std::string NoSuchNode(const std::string& index, size_t node_count);

}  // namespace problem
}  // namespace shardlens

#endif  // SHARDLENS_PROBLEM_PROBLEM_DATA_H_
