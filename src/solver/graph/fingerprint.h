// A hash that, unlike abseil's, is the same in every run, so that the search
// may depend on it. Equal fingerprints never prove anything.

#ifndef SHARDLENS_SOLVER_GRAPH_FINGERPRINT_H_
#define SHARDLENS_SOLVER_GRAPH_FINGERPRINT_H_

#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "solver/graph/wide.h"

namespace shardlens::solver {

class Fingerprint {
 public:
  void Add(Wide value) {
    state_ = std::rotl(state_, 7) ^ (static_cast<uint64_t>(value) +
                                     static_cast<uint64_t>(value >> 64));
    state_ *= 0x9e3779b97f4a7c15;
  }
  void Add(std::span<const Wide> values) {
    for (const Wide value : values) Add(value);
  }

  uint64_t value() const { return state_; }

 private:
  uint64_t state_ = 1;
};

// A number for each of up to `capacity` fingerprints. Open addressing: a large
// graph has too many for a node of a hash map each.
class FingerprintIndex {
 public:
  explicit FingerprintIndex(size_t capacity = 0)
      : slots_(std::bit_ceil(capacity + capacity / 2 + 2)) {}

  static constexpr int kAbsent = -1;

  int Find(uint64_t print) const { return slots_[SlotOf(print)].number; }
  // The number that `print` has, which becomes `number` if it had none.
  int& FindOrAdd(uint64_t print, int number) {
    Slot& slot = slots_[SlotOf(print)];
    if (slot.number == kAbsent) slot = {print, number};
    return slot.number;
  }

 private:
  struct Slot {
    uint64_t print = 0;
    int number = kAbsent;
  };

  size_t SlotOf(uint64_t print) const {
    size_t slot = print >> (64 - std::countr_zero(slots_.size()));
    while (slots_[slot].number != kAbsent && slots_[slot].print != print) {
      slot = (slot + 1) & (slots_.size() - 1);
    }
    return slot;
  }

  std::vector<Slot> slots_;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_GRAPH_FINGERPRINT_H_
