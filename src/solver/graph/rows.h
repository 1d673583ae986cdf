// Arithmetic on rows of floats, in blocks of a fixed length, which compilers
// turn into vector instructions at any level of optimisation.

#ifndef SHARDLENS_SOLVER_GRAPH_ROWS_H_
#define SHARDLENS_SOLVER_GRAPH_ROWS_H_

#include <array>
#include <cstddef>
#include <span>

#include "solver/graph/lanes.h"

namespace shardlens::solver {

// Adds `term(values[i])` to each `sums[i]`.
template <typename Term>
void AddTerms(std::span<float> sums, const float* values, Term term) {
  size_t i = 0;
  for (; i + kLanes <= sums.size(); i += kLanes) {
    std::array<float, kLanes> block;
    for (size_t k = 0; k < kLanes; ++k)
      block[k] = sums[i + k] + term(values[i + k]);
    for (size_t k = 0; k < kLanes; ++k) sums[i + k] = block[k];
  }
  for (; i < sums.size(); ++i) sums[i] += term(values[i]);
}

inline void AddRow(std::span<float> sums, const float* row, float weight = 1) {
  AddTerms(sums, row, [weight](float value) { return weight * value; });
}

}  // namespace shardlens::solver

#endif  // SHARDLENS_SOLVER_GRAPH_ROWS_H_
