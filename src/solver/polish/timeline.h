// Usage less capacity at each time point: a range-add, range-max tree.

#ifndef SHARDLENS_SOLVER_POLISH_TIMELINE_H_
#define SHARDLENS_SOLVER_POLISH_TIMELINE_H_

#include <vector>

#include "solver/graph/wide.h"

namespace shardlens::solver {

class Timeline {
 public:
  explicit Timeline(const std::vector<Wide>& slack);

  // Adds to the points [begin, end).
  void Add(int begin, int end, Wide amount);
  // The largest excess, or 0 if every point fits.
  Wide overflow() const { return std::max<Wide>(0, highest_[1]); }
  // A point with the largest excess. There must be a point.
  int WorstTime() const;
  Wide Excess(int time) const;
  // The largest of the points [begin, end).
  Wide Excess(int begin, int end) const;

 private:
  void Refresh(int index) {
    highest_[index] =
        added_[index] + std::max(highest_[2 * index], highest_[2 * index + 1]);
  }

  int leaves_;
  // Heap order. What was added to a whole subtree, and the subtree's maximum
  // counting what was added to it and below.
  std::vector<Wide> added_;
  std::vector<Wide> highest_;
};

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_POLISH_TIMELINE_H_
