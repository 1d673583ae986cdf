#include "problem/name_data.h"

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "problem/list_pool.h"

namespace shardlens::problem {

std::optional<ListId> NameData::Intern(std::span<const std::string> names) {
  if (names.empty()) return std::nullopt;
  return lists.Intern(names);
}

void NameData::Index() {
  by_name.clear();
  for (int node = 0; node < std::ssize(nodes); ++node) {
    if (!nodes[node].empty()) by_name.push_back(node);
  }
  std::ranges::stable_sort(by_name, {}, [&](int node) { return OfNode(node); });
  if (std::ranges::count(strategies, std::optional<ListId>()) ==
      std::ssize(strategies)) {
    strategies.clear();
  }
}

std::span<const int> NameData::NodesNamed(std::string_view name) const {
  const auto before = [&](int node) { return OfNode(node) < name; };
  const auto same = [&](int node) { return OfNode(node) == name; };
  const auto first = std::ranges::partition_point(by_name, before);
  return {first, std::partition_point(first, by_name.end(), same)};
}

}  // namespace shardlens::problem
