// Float arrays laid out for the vector kernels.

#ifndef SHARDLENS_SOLVER_GRAPH_LANES_H_
#define SHARDLENS_SOLVER_GRAPH_LANES_H_

#include <cstddef>
#include <new>
#include <vector>

namespace shardlens::solver {

// Rows are padded to a multiple of this many floats.
inline constexpr int kLanes = 8;

constexpr int Padded(int count) {
  return (count + kLanes - 1) / kLanes * kLanes;
}

// Stands for a ban, or fills padding that must never be a minimum. Sums of
// millions of these are still finite.
inline constexpr float kHuge = 1e30F;

// Aligns storage so that no vector load straddles two cache lines.
template <typename T>
struct LaneAllocator {
  // NOLINTBEGIN(readability-identifier-naming): the standard fixes the names.
  using value_type = T;

  LaneAllocator() = default;
  template <typename U>
  explicit LaneAllocator(const LaneAllocator<U>& /*other*/) {}

  T* allocate(size_t count) {
    return static_cast<T*>(::operator new(count * sizeof(T), kAlignment));
  }
  void deallocate(T* data, size_t /*count*/) {
    ::operator delete(data, kAlignment);
  }
  // NOLINTEND(readability-identifier-naming)
  bool operator==(const LaneAllocator&) const = default;

  static constexpr std::align_val_t kAlignment{kLanes * sizeof(float)};
};

using Floats = std::vector<float, LaneAllocator<float>>;

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_GRAPH_LANES_H_
