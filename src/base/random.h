// A seeded generator (SplitMix64) with its own distributions: the standard's
// and abseil's differ between libraries or between runs.

#ifndef SHARDLENS_BASE_RANDOM_H_
#define SHARDLENS_BASE_RANDOM_H_

#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

namespace shardlens::base {

class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t Next() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  // In [0, count).
  int Below(int64_t count) {
    return static_cast<int>(((Next() >> 32) * count) >> 32);
  }
  // In [low, high].
  int Between(int low, int high) { return low + Below(high - low + 1); }
  // In [0, 1).
  double Uniform() { return static_cast<double>(Next() >> 11) * 0x1p-53; }
  double LogUniform(double low, double high) {
    return low * std::pow(high / low, Uniform());
  }
  bool Chance(double probability) { return Uniform() < probability; }

  template <typename T>
  const T& Pick(const std::vector<T>& items) {
    return items[Below(items.size())];
  }

  template <typename T>
  void Shuffle(std::vector<T>& items) {
    for (size_t i = items.size(); i > 1; --i) {
      std::swap(items[i - 1], items[Below(i)]);
    }
  }

 private:
  uint64_t state_;
};

}  // namespace shardlens::base

#endif  // SHARDLENS_BASE_RANDOM_H_
