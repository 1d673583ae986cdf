#include "problem/list_pool.h"

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "absl/hash/hash.h"
#include "absl/types/span.h"

namespace shardlens::problem {
namespace {

constexpr auto kFreeSlot = static_cast<ListId>(UINT32_MAX);

// Blocks double in size until they have this many cells.
constexpr size_t kLargestBlock = 1 << 20;

}  // namespace

// The one that holds `list`, or else a free one.
template <typename Cell>
ListId& BasicListPool<Cell>::SlotFor(uint32_t hash,
                                     std::span<const Cell> list) {
  for (size_t slot = hash;; ++slot) {
    ListId& id = slots_[slot & (slots_.size() - 1)];
    if (id == kFreeSlot || (places_[static_cast<size_t>(id)].hash == hash &&
                            std::ranges::equal((*this)[id], list))) {
      return id;
    }
  }
}

template <typename Cell>
ListId BasicListPool<Cell>::Intern(std::span<const Cell> list) {
  if (2 * places_.size() >= slots_.size()) {
    slots_ =
        std::vector<ListId>(std::bit_ceil(4 * places_.size() + 4), kFreeSlot);
    for (size_t index = 0; index < places_.size(); ++index) {
      const auto id = static_cast<ListId>(index);
      SlotFor(places_[index].hash, (*this)[id]) = id;
    }
  }
  const auto hash = static_cast<uint32_t>(
      absl::HashOf(absl::MakeConstSpan(list.data(), list.size())));
  ListId& id = SlotFor(hash, list);
  if (id != kFreeSlot) return id;

  if (blocks_.empty() ||
      blocks_.back().capacity() - blocks_.back().size() < list.size()) {
    blocks_.emplace_back().reserve(
        std::max(list.size(), std::min<size_t>(cell_count_, kLargestBlock)));
  }
  std::vector<Cell>& block = blocks_.back();
  block.insert(block.end(), list.begin(), list.end());
  places_.push_back({static_cast<uint32_t>(blocks_.size() - 1),
                     static_cast<uint32_t>(block.size() - list.size()),
                     static_cast<uint32_t>(list.size()), hash});
  cell_count_ += std::ssize(list);
  return id = static_cast<ListId>(places_.size() - 1);
}

template class BasicListPool<int64_t>;
template class BasicListPool<std::string>;

}  // namespace shardlens::problem
