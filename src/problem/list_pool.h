// Lists of numbers, each distinct one stored once. Real problems repeat a few
// thousand tables hundreds of thousands of times.

#ifndef SHARDLENS_PROBLEM_LIST_POOL_H_
#define SHARDLENS_PROBLEM_LIST_POOL_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/hash_map.h"

namespace shardlens {

enum class ListId : uint32_t {};

class ListPool {
 public:
  // Equal lists get equal ids. Earlier spans stay valid.
  ListId Intern(std::span<const int64_t> list);

  std::span<const int64_t> operator[](ListId id) const {
    return lists_[static_cast<size_t>(id)];
  }

  // The numbers in all distinct lists.
  int64_t cell_count() const { return cell_count_; }

 private:
  std::vector<std::vector<int64_t>> lists_;
  // A list whose hash is taken goes under the next free value. Holding no
  // pointers keeps the pool copyable.
  base::HashMap<size_t, ListId> by_hash_;
  int64_t cell_count_ = 0;
};

}  // namespace shardlens

#endif  // SHARDLENS_PROBLEM_LIST_POOL_H_
