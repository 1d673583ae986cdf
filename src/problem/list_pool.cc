#include "problem/list_pool.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "absl/hash/hash.h"
#include "absl/types/span.h"

namespace shardlens::problem {

template <typename Cell>
ListId BasicListPool<Cell>::Intern(std::span<const Cell> list) {
  size_t hash = absl::HashOf(absl::MakeConstSpan(list.data(), list.size()));
  for (auto it = by_hash_.find(hash); it != by_hash_.end();
       it = by_hash_.find(++hash)) {
    if (std::ranges::equal((*this)[it->second], list)) return it->second;
  }
  const auto id = static_cast<ListId>(lists_.size());
  lists_.emplace_back(list.begin(), list.end());
  by_hash_.emplace(hash, id);
  cell_count_ += std::ssize(list);
  return id;
}

template class BasicListPool<int64_t>;
template class BasicListPool<std::string>;

}  // namespace shardlens::problem
