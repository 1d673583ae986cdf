// Lists of numbers or names, each distinct one stored once. Real problems
// repeat a few thousand lists hundreds of thousands of times.

#ifndef SHARDLENS_PROBLEM_LIST_POOL_H_
#define SHARDLENS_PROBLEM_LIST_POOL_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "base/hash_map.h"

namespace shardlens::problem {

enum class ListId : uint32_t {};

template <typename Cell>
class BasicListPool {
 public:
  // Equal lists get equal ids. Earlier spans stay valid.
  ListId Intern(std::span<const Cell> list);

  std::span<const Cell> operator[](ListId id) const {
    return lists_[static_cast<size_t>(id)];
  }

  // The cells of all distinct lists.
  int64_t cell_count() const { return cell_count_; }

 private:
  std::vector<std::vector<Cell>> lists_;
  // A list whose hash is taken goes under the next free value. Holding no
  // pointers keeps the pool copyable.
  base::HashMap<size_t, ListId> by_hash_;
  int64_t cell_count_ = 0;
};

using ListPool = BasicListPool<int64_t>;
using NamePool = BasicListPool<std::string>;

}  // namespace shardlens::problem

#endif  // SHARDLENS_PROBLEM_LIST_POOL_H_
