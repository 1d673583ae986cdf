// Indices of distinct types, so that the compiler catches one that is passed
// for another. An index reads as an int, but an int never becomes an index
// unless that is written out.

#ifndef SHARDLENS_BASE_INDEX_H_
#define SHARDLENS_BASE_INDEX_H_

#include <compare>
#include <concepts>
#include <utility>

namespace shardlens::base {

template <typename Tag>
class Index {
 public:
  constexpr Index() = default;
  template <std::integral Integer>
  constexpr explicit Index(Integer value) : value_(static_cast<int>(value)) {}

  constexpr operator int() const { return value_; }
  constexpr auto operator<=>(const Index&) const = default;
  constexpr Index& operator++() {
    ++value_;
    return *this;
  }
  constexpr Index operator++(int) { return Index(value_++); }
  constexpr Index operator--(int) { return Index(value_--); }

  template <typename Hash>
  friend Hash AbslHashValue(Hash hash, Index index) {
    return Hash::combine(std::move(hash), index.value_);
  }

 private:
  int value_ = 0;
};

// The indices 0..count-1, for a range-based loop.
template <typename Id>
class IndexRange {
 public:
  struct Iterator {
    constexpr Id operator*() const { return id; }
    constexpr void operator++() { ++id; }
    constexpr bool operator!=(Iterator end) const { return id < end.id; }
    Id id;
  };

  constexpr explicit IndexRange(int count) : count_(count) {}
  constexpr Iterator begin() const { return {Id(0)}; }
  constexpr Iterator end() const { return {Id(count_)}; }

 private:
  int count_;
};

}  // namespace shardlens::base

#endif  // SHARDLENS_BASE_INDEX_H_
