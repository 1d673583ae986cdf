// Lists of numbers or names, each distinct one stored once. Real problems
// repeat a few thousand lists hundreds of thousands of times.

#ifndef SHARDLENS_PROBLEM_LIST_POOL_H_
#define SHARDLENS_PROBLEM_LIST_POOL_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace shardlens::problem {

enum class ListId : uint32_t {};

template <typename Cell>
class BasicListPool {
 public:
  // Equal lists get equal ids. Earlier spans stay valid.
  ListId Intern(std::span<const Cell> list);

  std::span<const Cell> operator[](ListId id) const {
    const Place& place = places_[static_cast<size_t>(id)];
    if (place.size == 0) return {};
    return {&blocks_[place.block][place.first], place.size};
  }

  // The cells of all distinct lists.
  int64_t cell_count() const { return cell_count_; }

 private:
  // Holding no pointers keeps the pool copyable.
  struct Place {
    uint32_t block;
    uint32_t first;
    uint32_t size;
    uint32_t hash;
  };

  ListId& SlotFor(uint32_t hash, std::span<const Cell> list);

  // A few large blocks and a flat table: freeing a million lists one by one
  // would make a program miss its deadline. No block is ever reallocated.
  std::vector<std::vector<Cell>> blocks_;
  std::vector<Place> places_;
  // Open addressing; at most half full.
  std::vector<ListId> slots_;
  int64_t cell_count_ = 0;
};

using ListPool = BasicListPool<int64_t>;
using NamePool = BasicListPool<std::string>;

}  // namespace shardlens::problem

#endif  // SHARDLENS_PROBLEM_LIST_POOL_H_
