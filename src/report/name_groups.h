// A plan's cost and memory, added up over nodes with like names.

#ifndef SHARDLENS_REPORT_NAME_GROUPS_H_
#define SHARDLENS_REPORT_NAME_GROUPS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "shardlens/problem.h"

namespace shardlens::report {

// What some nodes account for.
struct Load {
  int64_t nodes = 0;
  Total node_cost = 0;
  // An edge's cost is shared evenly among its nodes.
  Total edge_cost = 0;
  Total usage = 0;

  Total cost() const { return node_cost + edge_cost; }
  Load& operator+=(const Load& other);
};

// For each node, with the memory that it holds at `time`, if one is given.
std::vector<Load> NodeLoads(const Problem& problem, const Plan& plan,
                            std::optional<int64_t> time);

struct NameGroup {
  // Empty for the nodes without a name.
  std::string key;
  std::vector<int> nodes;
};

// Groups `nodes` by their names up to the end of the first part in which they
// differ. Parts end at `.`, `/` or `:`; if no name has those, at `_`.
std::vector<NameGroup> GroupByPrefix(const Problem& problem,
                                     const std::vector<int>& nodes);
// Groups `nodes` by their names with `*` for each number: "layers.*.wq".
std::vector<NameGroup> GroupByPattern(const Problem& problem,
                                      const std::vector<int>& nodes);

}  // namespace shardlens::report

#endif  // SHARDLENS_REPORT_NAME_GROUPS_H_
