// The storage behind the names of a `Problem`.

#ifndef SHARDLENS_PROBLEM_NAME_DATA_H_
#define SHARDLENS_PROBLEM_NAME_DATA_H_

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "problem/list_pool.h"

namespace shardlens::problem {

// Nodes past the end of either array have no names.
struct NameData {
  std::vector<std::string> nodes;
  std::vector<std::optional<ListId>> strategies;
  NamePool lists;
  // The named nodes, sorted by name and then by index. `Index` fills it.
  std::vector<int> by_name;
  // A node that the builder was asked to name, but that cannot exist.
  std::optional<int> impossible_node;

  std::string_view OfNode(size_t node) const {
    return node < nodes.size() ? nodes[node] : std::string_view();
  }
  std::span<const std::string> OfStrategies(size_t node) const {
    if (node >= strategies.size() || !strategies[node]) return {};
    return lists[*strategies[node]];
  }
  // An empty list of names is none.
  std::optional<ListId> Intern(std::span<const std::string> names);

  // Call it once all names are in, and before `NodesNamed`.
  void Index();
  std::span<const int> NodesNamed(std::string_view name) const;
};

}  // namespace shardlens::problem

#endif  // SHARDLENS_PROBLEM_NAME_DATA_H_
