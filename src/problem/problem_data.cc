#include "problem/problem_data.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/status_macros.h"
#include "problem/limits.h"

namespace shardlens::problem {
namespace {

template <typename... Parts>
absl::Status Invalid(const Parts&... parts) {
  return absl::InvalidArgumentError(absl::StrCat(parts...));
}

std::string Entries(size_t count) {
  return absl::StrCat(count, count == 1 ? " entry" : " entries");
}

absl::Status CheckSameLength(const char* field, size_t length,
                             const char* other_field, size_t other_length) {
  if (length == other_length) return absl::OkStatus();
  return Invalid(field, ": ", Entries(length), ", but ", other_field, " has ",
                 other_length);
}

absl::Status CheckAtMost(const char* field, size_t count, int64_t limit,
                         const char* unit) {
  if (count <= static_cast<size_t>(limit)) return absl::OkStatus();
  return Invalid(field, ": more than the limit of ", limit, " ", unit);
}

absl::Status ValidateCounts(const ProblemData& data) {
  const size_t nodes = data.node_costs.size();
  SHARDLENS_RETURN_IF_ERROR(CheckAtMost("nodes", nodes, kMaxNodes, "nodes"));
  SHARDLENS_RETURN_IF_ERROR(
      CheckAtMost("edges", data.edge_count(), kMaxEdges, "edges"));
  SHARDLENS_RETURN_IF_ERROR(CheckAtMost("edges.nodes", data.edge_ends.size(),
                                        kMaxEdgeEnds, "edge ends"));
  SHARDLENS_RETURN_IF_ERROR(CheckAtMost("problem", data.lists.cell_count(),
                                        kMaxDistinctCells, "distinct cells"));
  SHARDLENS_RETURN_IF_ERROR(CheckSameLength(
      "nodes.intervals", data.intervals.size(), "nodes.costs", nodes));
  SHARDLENS_RETURN_IF_ERROR(CheckSameLength(
      "nodes.usages", data.node_usages.size(), "nodes.costs", nodes));
  return CheckSameLength("edges.costs", data.edge_costs.size(), "edges.nodes",
                         data.edge_count());
}

size_t StrategyCount(const ProblemData& data, size_t node) {
  return data.lists[data.node_costs[node]].size();
}

absl::Status ValidateNode(const ProblemData& data, size_t node) {
  const size_t strategies = StrategyCount(data, node);
  if (strategies == 0 || strategies > kMaxListCells) {
    return Invalid("nodes.costs[", node, "]: ", Entries(strategies),
                   ", but a node needs 1 to ", kMaxListCells, " strategies");
  }
  const size_t usages = data.lists[data.node_usages[node]].size();
  if (usages != strategies) {
    return Invalid("nodes.usages[", node, "]: ", Entries(usages),
                   ", but nodes.costs[", node, "] has ", strategies);
  }
  return absl::OkStatus();
}

absl::Status ValidateEdgeNodes(const ProblemData& data, size_t edge) {
  const std::span<const int> nodes = data.edge_nodes(edge);
  if (nodes.empty() || nodes.size() > kMaxEdgeArity) {
    return Invalid("edges.nodes[", edge, "]: ", Entries(nodes.size()),
                   ", but an edge needs 1 to ", kMaxEdgeArity, " nodes");
  }
  const int64_t node_count = std::ssize(data.node_costs);
  for (size_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i] >= 0 && nodes[i] < node_count) continue;
    return Invalid("edges.nodes[", edge, "][", i,
                   "]: ", NoSuchNode(absl::StrCat(nodes[i]), node_count));
  }
  return absl::OkStatus();
}

absl::Status ValidateEdgeTable(const ProblemData& data, size_t edge) {
  size_t needed = 1;
  for (const int node : data.edge_nodes(edge)) {
    needed =
        std::min<size_t>(needed * StrategyCount(data, node), kMaxListCells + 1);
  }
  const size_t cells = data.lists[data.edge_costs[edge]].size();
  if (cells == needed && needed <= kMaxListCells) return absl::OkStatus();
  const std::string shape = absl::StrJoin(
      data.edge_nodes(edge), " x ", [&](std::string* out, int node) {
        absl::StrAppend(out, StrategyCount(data, node));
      });
  return Invalid("edges.costs[", edge, "]: ", Entries(cells), ", but a ", shape,
                 " edge needs ",
                 needed > kMaxListCells
                     ? absl::StrCat("more than the limit of ", kMaxListCells)
                     : absl::StrCat(needed));
}

absl::Status ValidateNamedNodes(const ProblemData& data) {
  const NameData& names = data.names;
  const int64_t last =
      std::max(std::ssize(names.nodes), std::ssize(names.strategies)) - 1;
  if (!names.impossible_node && last < std::ssize(data.node_costs)) {
    return absl::OkStatus();
  }
  return Invalid(
      "nodes.names: ",
      NoSuchNode(
          absl::StrCat(names.impossible_node.value_or(static_cast<int>(last))),
          data.node_costs.size()));
}

}  // namespace

std::string NoSuchNode(const std::string& index, size_t node_count) {
  return absl::StrCat("there is no node ", index, "; the problem has ",
                      node_count, ", numbered from 0");
}

absl::Status ValidateStrategyNames(const ProblemData& data, size_t node) {
  const size_t names = data.names.OfStrategies(node).size();
  if (names == 0 || names == StrategyCount(data, node)) return absl::OkStatus();
  return Invalid("nodes.strategy_names[", node, "]: ", Entries(names),
                 ", but nodes.costs[", node, "] has ",
                 StrategyCount(data, node));
}

absl::Status Validate(const ProblemData& data) {
  SHARDLENS_RETURN_IF_ERROR(ValidateCounts(data));
  SHARDLENS_RETURN_IF_ERROR(ValidateNamedNodes(data));
  for (size_t node = 0; node < data.node_costs.size(); ++node) {
    SHARDLENS_RETURN_IF_ERROR(ValidateNode(data, node));
    SHARDLENS_RETURN_IF_ERROR(ValidateStrategyNames(data, node));
  }
  for (size_t edge = 0; edge < data.edge_count(); ++edge) {
    SHARDLENS_RETURN_IF_ERROR(ValidateEdgeNodes(data, edge));
    SHARDLENS_RETURN_IF_ERROR(ValidateEdgeTable(data, edge));
  }
  return absl::OkStatus();
}

}  // namespace shardlens::problem
