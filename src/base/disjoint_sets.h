// Union-find over 0..count-1.

#ifndef SHARDLENS_BASE_DISJOINT_SETS_H_
#define SHARDLENS_BASE_DISJOINT_SETS_H_

#include <numeric>
#include <vector>

namespace shardlens::base {

class DisjointSets {
 public:
  explicit DisjointSets(int count) : parent_(count) {
    std::iota(parent_.begin(), parent_.end(), 0);
  }

  int Find(int item) {
    while (parent_[item] != item) item = parent_[item] = parent_[parent_[item]];
    return item;
  }

  // Returns whether the two were apart.
  bool Join(int a, int b) {
    a = Find(a);
    b = Find(b);
    parent_[b] = a;
    return a != b;
  }

 private:
  std::vector<int> parent_;
};

}  // namespace shardlens::base

#endif  // SHARDLENS_BASE_DISJOINT_SETS_H_
